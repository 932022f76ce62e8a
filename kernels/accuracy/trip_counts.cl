// Three loops of one body, run one, two and five times as often.
// large: global=4096 local=64 uint[4096]<1 uint[4096]<1000000 int=200
kernel void trip_counts(global uint *out, global const uint *in, int n)
{
    uint x = in[get_global_id(0)];
#if PARTS & 1 // once
    for (int i = 0; i < n; i++)
        x = (x ^ x >> 7) * 2654435761u;
#endif
#if PARTS & 2 // twice
    for (int i = 0; i < 2 * n; i++)
        x = (x ^ x >> 9) * 2246822519u;
#endif
#if PARTS & 4 // five times
    for (int i = 0; i < 5 * n; i++)
        x = (x ^ x >> 11) * 3266489917u;
#endif
    out[get_global_id(0)] = x;
}
