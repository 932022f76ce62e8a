// Cheap and dear statements in one basic block, where only a model can divide the time.
// large: global=4096 local=64 float[4096] float[4096] int=128
kernel void one_loop(global float *out, global const float *in, int n)
{
    float x = in[get_global_id(0)];
    for (int i = 0; i < n; i++) {
#if PARTS & 1 // multiply and add
        x = x * x * 0.01f + 0.5f;
#endif
#if PARTS & 2 // divide and root
        x = sqrt(7.0f / (x + 1.0f));
#endif
    }
    out[get_global_id(0)] = x;
}
