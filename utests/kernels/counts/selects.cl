// Branches that the optimiser turns into selects.
kernel void selects(global uint *out, global const uint *in, int n)
{
    uint id = ITEM;
    uint value = in[id];
    if (id % 3 == 0)
        value += 5;
    else if (id % 3 == 1)
        value ^= 9;
    else
        value -= 1;
    if (id & 4)
        value *= 3;
    out[id] = value;
}
