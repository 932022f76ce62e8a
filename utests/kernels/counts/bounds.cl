// An early return, in a kernel that PoCL vectorises.
kernel void bounds(global uint *out, global const uint *in, int n)
{
    uint id = ITEM;
    if (id >= 50 * n)
        return;
    out[id] = in[id] * 2;
}
