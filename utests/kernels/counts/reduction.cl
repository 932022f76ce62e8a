// Barriers in a loop, with fewer work-items active each time.
kernel void reduction(global uint *out, global const uint *in, int n)
{
    local uint sums[GROUP_SIZE];
    uint me = LOCAL_ITEM;
    sums[me] = in[ITEM];
    barrier(CLK_LOCAL_MEM_FENCE);
    for (uint step = GROUP_SIZE / 2; step > 0; step /= 2) {
        if (me < step)
            sums[me] += sums[me + step];
        barrier(CLK_LOCAL_MEM_FENCE);
    }
    if (me == 0)
        out[ITEM] = sums[0];
}
