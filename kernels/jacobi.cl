// A five-point stencil. Its border branch is taken by a few work-items of a few work-groups.
// small: global=256x256 local=32x8 float[65536] float[65536] int=256
// large: global=2048x2048 local=32x8 float[4194304] float[4194304] int=2048
kernel void jacobi(global float *out, global const float *in, int n)
{
    int x = get_global_id(0), y = get_global_id(1);
    int at = y * n + x;
    if (x == 0 || y == 0 || x == n - 1 || y == n - 1) {
        out[at] = in[at];
        return;
    }
    out[at] = 0.25f * (in[at - 1] + in[at + 1] + in[at - n] + in[at + n]);
}
