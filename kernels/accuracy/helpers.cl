// The time is spent in two functions that the compiler inlines.
// large: global=1024 local=16 uint[1024]<1 uint[1024]<1000000 int=2048
#if PARTS & 1 // scramble()
static uint scramble(uint x, int rounds)
{
    for (int i = 0; i < rounds; i++)
        x = (x ^ x >> 7) * 2654435761u;
    return x;
}
#endif

#if PARTS & 2 // power()
static uint power(uint base, int exponent, uint modulus)
{
    uint result = 1;
    for (int i = 0; i < exponent; i++)
        result = result * base % modulus;
    return result;
}
#endif

kernel void helpers(global uint *out, global const uint *in, int n)
{
    uint x = in[get_global_id(0)];
#if PARTS & 1
    x = scramble(x, n);
#endif
#if PARTS & 2
    x = power(x, n, n * n - 15);
#endif
    out[get_global_id(0)] = x;
}
