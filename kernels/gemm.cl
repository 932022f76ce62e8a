// Matrix product as first written: one long loop of two loads and a multiply-add.
// small: global=64x64 local=16x16 float[4096] float[4096] float[4096] int=64
// large: global=240x240 local=16x16 float[57600] float[57600] float[57600] int=240
kernel void gemm(global float *c, global const float *a, global const float *b, int n)
{
    int column = get_global_id(0), row = get_global_id(1);
    float sum = 0;
    for (int k = 0; k < n; k++)
        sum += a[row * n + k] * b[k * n + column];
    c[row * n + column] = sum;
}
