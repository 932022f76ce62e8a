// A loop that the optimiser replaces with a formula, and one that it deletes.
kernel void closed_form(global uint *out, global const uint *in, int n)
{
    uint id = ITEM;
    uint sum = 0, unused = 1;
    for (uint i = 0; i < id; i++)
        sum += i;
    for (int i = 0; i < n; i++)
        unused *= 7;
    out[id] = sum;
}
