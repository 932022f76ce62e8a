// Streaming with vector types, no branch, and a work-group size that the driver chooses.
// small: global=65536 float[262144] float[262144] float[262144] float=3
// large: global=2097152 float[8388608] float[8388608] float[8388608] float=3
kernel void triad(global float4 *a, global const float4 *b, global const float4 *c, float scale)
{
    size_t i = get_global_id(0);
    a[i] = b[i] + scale * c[i];
}
