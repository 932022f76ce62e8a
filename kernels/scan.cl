// Prefix sums within each work-group, by doubling the stride.
// small: global=32768 local=256 uint[32768]<1 uint[32768]<100 local[1024]
// large: global=1048576 local=256 uint[1048576]<1 uint[1048576]<100 local[1024]
kernel void scan(global uint *out, global const uint *in, local uint *sums)
{
    int me = get_local_id(0);
    sums[me] = in[get_global_id(0)];
    barrier(CLK_LOCAL_MEM_FENCE);
    for (int stride = 1; stride < get_local_size(0); stride *= 2) {
        uint before = 0;
        if (me >= stride)
            before = sums[me - stride];
        barrier(CLK_LOCAL_MEM_FENCE);
        sums[me] += before;
        barrier(CLK_LOCAL_MEM_FENCE);
    }
    out[get_global_id(0)] = sums[me];
}
