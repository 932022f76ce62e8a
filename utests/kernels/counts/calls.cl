// Functions that are called from several places, and from each other.
static uint fold(uint value)
{
    if (value & 1)
        return 3 * value + 1;
    return value / 2;
}

__attribute__((noinline)) static uint fold_often(uint value, int times)
{
    while (times-- > 0)
        value = fold(value);
    return value;
}

static void store(global uint *out, uint value)
{
    *out = value;
}

kernel void calls(global uint *out, global const uint *in, int n)
{
    uint id = ITEM;
    uint value = fold(id) + fold(id + 1);
    if (id % 3 == 0)
        value = fold_often(value, n);
    store(out + id, value);
}
