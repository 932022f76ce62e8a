// Three phases between barriers. Only a quarter of the work-items take part in the last.
// large: global=8192 local=64 uint[8192]<1 uint[8192]<1000000 int=128
kernel void phases(global uint *out, global const uint *in, int n)
{
    local uint shared[64];
    int me = get_local_id(0);
    uint x = in[get_global_id(0)];
#if PARTS & 1 // mix
    for (int i = 0; i < 16 * n; i++)
        x = (x ^ x >> 7) * 2654435761u;
#endif
    shared[me] = x;
    barrier(CLK_LOCAL_MEM_FENCE);
#if PARTS & 2 // walk the tile
    for (int i = 0; i < 2 * n; i++)
        x += shared[(x + i) & 63];
#endif
    barrier(CLK_LOCAL_MEM_FENCE);
#if PARTS & 4 // divide
    if (me % 4 == 3)
        for (int i = 0; i < n; i++)
            x = 0xffffffffu / (x % 1000 + 1) + i;
#endif
    out[get_global_id(0)] = x;
}
