// No branch at all, so no counter either.
kernel void straight(global uint *out, global const uint *in, int n)
{
    uint id = ITEM;
    uint unused = id * 3;
    out[id] = in[id] + n;
}
