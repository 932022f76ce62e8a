// Two loops with equal counts and unequal cost.
// large: global=2048 local=16 float[2048] float[2048] int=512
kernel void unequal_cost(global float *out, global const float *in, int n)
{
    float x = in[get_global_id(0)];
#if PARTS & 1 // multiply and add
    for (int i = 0; i < n; i++)
        x = x * 0.99f + 0.5f;
#endif
#if PARTS & 2 // divide and root
    for (int i = 0; i < n; i++)
        x = sqrt(7.0f / (x + 1.0f));
#endif
    out[get_global_id(0)] = x;
}
