// A prefix sum, which is right only if threads meet at each barrier.
// test: global=300 local=100 uint[300]<1000 local[400]
kernel void barriers(global uint *values, local uint *shared)
{
    uint me = get_local_id(0);

    shared[me] = values[get_global_id(0)];
    for (uint step = 1; step < get_local_size(0); step *= 2) {
        barrier(CLK_LOCAL_MEM_FENCE);
        uint earlier = me >= step ? shared[me - step] : 0;
        barrier(CLK_LOCAL_MEM_FENCE);
        shared[me] += earlier;
    }
    values[get_global_id(0)] = shared[me];
}
