// Sorts each work-group's keys: unpredictable branches between barriers in nested loops.
// small: global=4096 local=128 uint[4096]<1 uint[4096]<1000000 local[512]
// large: global=131072 local=128 uint[131072]<1 uint[131072]<1000000 local[512]
kernel void bitonic(global uint *out, global const uint *in, local uint *keys)
{
    uint me = get_local_id(0);
    keys[me] = in[get_global_id(0)];
    barrier(CLK_LOCAL_MEM_FENCE);
    for (uint run = 2; run <= get_local_size(0); run *= 2) {
        for (uint gap = run / 2; gap > 0; gap /= 2) {
            uint other = me ^ gap;
            if (other > me) {
                uint mine = keys[me], theirs = keys[other];
                if ((mine > theirs) == ((me & run) == 0)) {
                    keys[me] = theirs;
                    keys[other] = mine;
                }
            }
            barrier(CLK_LOCAL_MEM_FENCE);
        }
    }
    out[get_global_id(0)] = keys[me];
}
