// More counters, and more accesses, than LLVM will turn into reductions in one loop.
#define STEP(k) if (id % (k + 2) == 0) value += in[id + k] * in[k] + in[k + 1]
#define TEN(k) STEP(k); STEP(k + 1); STEP(k + 2); STEP(k + 3); STEP(k + 4); \
               STEP(k + 5); STEP(k + 6); STEP(k + 7); STEP(k + 8); STEP(k + 9)

kernel void many_branches(global uint *out, global const uint *in, int n)
{
    uint id = ITEM;
    uint value = 0;
    if (id % 7 == 2)
        value = 4;
    TEN(0);
    TEN(10);
    TEN(20);
    TEN(30);
    TEN(40);
    TEN(50);
    if (id % 5 == 1)
        value ^= 8;
    out[id] = value;
}
