// Streaming with no branch, so a CPU runs many work-items in one vector: the hardest to probe.
// small: global=262144 local=256 float[262144] float[262144] float[262144]
// large: global=8388608 local=256 float[8388608] float[8388608] float[8388608]
kernel void add(global float *sum, global const float *a, global const float *b)
{
    size_t i = get_global_id(0);
    sum[i] = a[i] + b[i];
}
