// A kernel that calls another.
kernel void inner(global uint *out, int n)
{
    for (int i = 0; i < n; i++)
        out[ITEM] += i;
}

kernel void nested_kernel(global uint *out, global const uint *in, int n)
{
    uint id = ITEM;
    if (id % 4 == 1)
        inner(out, n);
    out[id] += in[id];
}
