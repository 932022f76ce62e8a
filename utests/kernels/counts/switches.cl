// Cases that share code and fall through.
kernel void switches(global uint *out, global const uint *in, int n)
{
    uint id = ITEM;
    uint value = in[id];
    switch (id % n) {
    case 0:
        value += 1;
    case 1:
    case 2:
        value *= 5;
        break;
    case 4:
        value ^= 77;
        break;
    default:
        value -= 3;
    }
    out[id] = value;
}
