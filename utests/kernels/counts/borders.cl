// Branches on ids alone, which most work-groups take as one, and some do not.
kernel void borders(global uint *out, global const uint *in, int n)
{
    int x = get_global_id(0), y = get_global_id(1);
    uint value = in[ITEM];
    if (x == 0 || x - 5 * n > 40)
        value += 3;
    else if (x / 4 >= n && y * 2 < n - 2)
        value ^= in[x];
    if (n & 1 && get_group_id(0) * LOCAL_X + get_local_id(0) != 95)
        out[ITEM] = value;
}
