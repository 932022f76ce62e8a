// A tree reduction: many barriers, with less work between each pair.
// small: global=32768 local=256 float[128] float[65536] local[1024]
// large: global=1048576 local=256 float[4096] float[2097152] local[1024]
kernel void reduce(global float *sums, global const float *in, local float *partial)
{
    int me = get_local_id(0);
    size_t i = get_global_id(0);
    partial[me] = in[i] + in[i + get_global_size(0)];
    barrier(CLK_LOCAL_MEM_FENCE);
    for (int step = get_local_size(0) / 2; step > 0; step /= 2) {
        if (me < step)
            partial[me] += partial[me + step];
        barrier(CLK_LOCAL_MEM_FENCE);
    }
    if (me == 0)
        sums[get_group_id(0)] = partial[0];
}
