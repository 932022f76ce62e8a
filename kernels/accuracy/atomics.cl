// Atomics in global memory beside arithmetic.
// large: global=8192 local=64 uint[256]<1 uint[8192]<1000000 uint[8192]<1 int=64
kernel void atomics(global uint *bins, global const uint *in, global uint *out, int n)
{
    uint x = in[get_global_id(0)];
#if PARTS & 1 // arithmetic
    for (int i = 0; i < 4 * n; i++)
        x = (x ^ x >> 7) * 2654435761u;
#endif
#if PARTS & 2 // atomics
    for (int i = 0; i < n; i++)
        atomic_inc(&bins[(x + 17 * i) & 255]);
#endif
    out[get_global_id(0)] = x;
}
