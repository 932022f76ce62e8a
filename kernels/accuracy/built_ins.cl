// Three built-in functions, called equally often.
// large: global=4096 local=64 float[4096] float[4096] int=32
kernel void built_ins(global float *out, global const float *in, int n)
{
    float x = in[get_global_id(0)];
#if PARTS & 1 // exp
    for (int i = 0; i < n; i++)
        x = exp(-x);
#endif
#if PARTS & 2 // cos
    for (int i = 0; i < n; i++)
        x = cos(x);
#endif
#if PARTS & 4 // pow
    for (int i = 0; i < n; i++)
        x = pow(0.5f, x);
#endif
    out[get_global_id(0)] = x;
}
