// Calls by some lanes only, nested and with early returns, on a private array too large for registers.
// test: global=90 local=45 uint[90]<1000
__attribute__((noinline)) uint inner(uint value)
{
    if (value % 3 == 0)
        return value / 3;
    return value * 7 + 1;
}

__attribute__((noinline)) void fill(uint *table, uint seed)
{
    for (uint i = 0; i < 100; i++)
        table[i] = seed = seed % 2 ? inner(seed + i) : seed + 5;
}

kernel void subroutines(global uint *values)
{
    uint table[100], value = values[get_global_id(0)];

    if (value % 4) {
        fill(table, value);
        value = table[value % 100];
    }
    values[get_global_id(0)] = inner(value);
}
