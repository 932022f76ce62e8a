// Atomics, first in local memory and then in global memory.
// small: global=4096 local=256 uint[256]<1 uint[65536]<256 int=16
// large: global=131072 local=256 uint[256]<1 uint[2097152]<256 int=16
kernel void histogram(global uint *bins, global const uint *values, int each)
{
    local uint ours[256];
    int me = get_local_id(0);
    ours[me] = 0;
    barrier(CLK_LOCAL_MEM_FENCE);
    for (int i = 0; i < each; i++)
        atomic_inc(&ours[values[get_global_id(0) * each + i]]);
    barrier(CLK_LOCAL_MEM_FENCE);
    if (ours[me])
        atomic_add(&bins[me], ours[me]);
}
