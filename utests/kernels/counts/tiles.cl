// A loop between barriers that all work-items run alike, which PoCL interleaves.
kernel void tiles(global uint *out, global const uint *in, int n)
{
    local uint tile[GROUP_SIZE];
    uint me = LOCAL_ITEM;
    uint sum = 0;
    for (int round = 0; round < n; round++) {
        tile[me] = in[ITEM + round];
        barrier(CLK_LOCAL_MEM_FENCE);
        for (int k = 0; k < n; k++) {
            if ((me + k) % 3 == 0)
                sum += tile[k % GROUP_SIZE];
        }
        barrier(CLK_LOCAL_MEM_FENCE);
    }
    out[ITEM] = sum;
}
