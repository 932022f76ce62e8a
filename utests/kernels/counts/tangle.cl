// A cycle with two entries, which is no natural loop.
kernel void tangle(global uint *out, global const uint *in, int n)
{
    uint id = ITEM;
    uint value = id, left = id % 5 + 1;
    if (id & 8)
        goto odd;
even:
    value += in[left];
odd:
    value *= 3;
    if (--left)
        goto even;
    out[id] = value;
}
