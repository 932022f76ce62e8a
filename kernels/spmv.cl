// Sparse matrix times vector, in compressed rows: short loops of uneven length, and a gather.
// small: global=8192 local=128 float[8192] sorted[8193]<131072 uint[131072]<8192
// small: float[131072] float[8192]
// large: global=262144 local=128 float[262144] sorted[262145]<4194304 uint[4194304]<262144
// large: float[4194304] float[262144]
kernel void spmv(global float *y, global const uint *row_starts, global const uint *columns,
                 global const float *values, global const float *x)
{
    size_t row = get_global_id(0);
    float sum = 0;
    for (uint i = row_starts[row]; i < row_starts[row + 1]; i++)
        sum += values[i] * x[columns[i]];
    y[row] = sum;
}
