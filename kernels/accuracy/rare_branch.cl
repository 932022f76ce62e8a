// One work-item in sixteen, by its data, takes a branch that costs most of the time.
// large: global=16384 local=64 float[16384] float[16384] int=128
kernel void rare_branch(global float *out, global const float *in, int n)
{
    float seed = in[get_global_id(0)], x = seed;
#if PARTS & 1 // everyone
    for (int i = 0; i < n; i++)
        x = x * x * 0.25f + 0.5f;
#endif
#if PARTS & 2 // the few
    if (seed < 0.0625f)
        for (int i = 0; i < 16 * n; i++)
            x = 7.0f / (x + 1.0f);
#endif
    out[get_global_id(0)] = x;
}
