// A loop that is unrolled away, with a branch in each copy.
kernel void unrolled(global uint *out, global const uint *in, int n)
{
    uint id = ITEM;
    uint sum = 0;
#pragma unroll
    for (int bit = 0; bit < 6; bit++) {
        if (id >> bit & 1)
            sum += in[id + bit];
    }
#pragma unroll 4
    for (uint i = 0; i < id % 11; i++)
        sum = sum * 3 + i;
    out[id] = sum;
}
