// A walk through 64 MiB, with few instructions, beside arithmetic with many.
// large: global=256 local=4 uint[256]<1 uint[16777216]<16777216 int=512
kernel void memory_bound(global uint *out, global const uint *next, int n)
{
    size_t me = get_global_id(0);
    uint x = out[me] + me; // so that each launch walks another way
#if PARTS & 1 // memory
    for (int i = 0; i < n; i++)
        x = next[(x + me) & 0xffffff];
#endif
#if PARTS & 2 // arithmetic
    for (int i = 0; i < 64 * n; i++)
        x = (x ^ x >> 7) * 2654435761u;
#endif
    out[me] = x;
}
