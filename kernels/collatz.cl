// Divergent integer code: a branch inside a loop, with one or two instructions on each side.
// small: global=2048 local=64 uint[2048]<1
// large: global=65536 local=64 uint[65536]<1
kernel void collatz(global uint *out)
{
    ulong value = get_global_id(0) + 1;
    uint steps = 0;
    while (value != 1) {
        if (value & 1)
            value = 3 * value + 1;
        else
            value /= 2;
        steps++;
    }
    out[get_global_id(0)] = steps;
}
