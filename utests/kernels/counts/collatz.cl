// Loops of the other two kinds.
kernel void collatz(global uint *out, global const uint *in, int n)
{
    uint id = ITEM;
    uint value = id % 26 + 1, steps = 0;
    while (value != 1) {
        if (value & 1)
            value = 3 * value + 1;
        else
            value /= 2;
        steps++;
    }
    do {
        steps += in[value];
        value += 2;
    } while (value < id % 9);
    out[id] = steps;
}
