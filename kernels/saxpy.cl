// Streaming behind the usual bounds check: one multiply-add for twelve bytes moved.
// small: global=262144 local=256 float[262144] float[262144] float=0.5 int=262144
// large: global=8388608 local=256 float[8388608] float[8388608] float=0.5 int=8388608
kernel void saxpy(global float *y, global const float *x, float a, int n)
{
    int i = get_global_id(0);
    if (i < n)
        y[i] += a * x[i];
}
