// Nested loops whose trips differ between work-items.
kernel void triangle(global uint *out, global const uint *in, int n)
{
    uint id = ITEM;
    uint sum = 0;
    for (uint i = 0; i < id % 7; i++) {
        for (uint j = 0; j <= i; j++)
            sum += in[i + j];
        sum ^= i;
    }
    out[id] = sum;
}
