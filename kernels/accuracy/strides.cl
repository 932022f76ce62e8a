// The same sum along a row and down a column: equal instructions, unequal use of the cache.
// large: global=2048 local=64 float[2048] float[4194304] float[4194304] int=2048
kernel void strides(global float *out, global const float *a, global const float *b, int n)
{
    int me = get_global_id(0);
    float sum = 0;
#if PARTS & 1 // along a row
    for (int i = 0; i < n; i++)
        sum += a[me * n + i];
#endif
#if PARTS & 2 // down a column
    for (int i = 0; i < n; i++)
        sum += b[i * n + me];
#endif
    out[me] = sum;
}
