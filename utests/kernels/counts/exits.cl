// Every way out of a loop.
kernel void exits(global uint *out, global const uint *in, int n)
{
    uint id = ITEM;
    uint sum = 0;
    for (int i = 0; i < 3 * n; i++) {
        if ((id + i) % 4 == 0)
            continue;
        if ((id ^ i) % 13 == 0)
            break;
        if (id % 29 == i) {
            out[id] = 1;
            return;
        }
        sum += in[i];
    }
    out[id] = sum;
}
