// Atomics on local and global memory, to one address and to many.
// test: global=200 local=50 uint[32]<1 uint[200]<1000
#pragma OPENCL EXTENSION cl_khr_int64_base_atomics : enable
kernel void atomics(global uint *out, global const uint *in)
{
    local uint bins[8];
    uint me = get_local_id(0), value = in[get_global_id(0)];

    if (me < 8)
        bins[me] = 0;
    barrier(CLK_LOCAL_MEM_FENCE);
    atomic_inc(&bins[value % 8]);
    atomic_max(&out[8], value);
    atomic_min((global int *)&out[9], (int)value - 500);
    atomic_xor(&out[10 + value % 2], value);
    atom_add((global ulong *)out + 8 + value % 3, (ulong)value << 24);
    barrier(CLK_LOCAL_MEM_FENCE);
    if (me < 8)
        atomic_add(&out[me], bins[me]);
}
