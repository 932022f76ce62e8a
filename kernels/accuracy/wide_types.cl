// Loops over float8 values.
// large: global=1024 local=16 float[8192] float[8192] int=512
kernel void wide_types(global float8 *out, global const float8 *in, int n)
{
    float8 x = in[get_global_id(0)];
#if PARTS & 1 // polynomial
    for (int i = 0; i < 3 * n; i++)
        x = (x * 0.1f + 0.2f) * x + 0.3f;
#endif
#if PARTS & 2 // divide
    for (int i = 0; i < n; i++)
        x = 7.0f / (x + 1.0f);
#endif
    out[get_global_id(0)] = x;
}
