// A barrier that only some work-groups meet.
kernel void some_groups(global uint *out, global const uint *in, int n)
{
    local uint shared[GROUP_SIZE];
    uint me = LOCAL_ITEM;
    uint value = in[ITEM];
    if (get_group_id(0) % 2 == 0) {
        shared[me] = value;
        barrier(CLK_LOCAL_MEM_FENCE);
        value += shared[GROUP_SIZE - 1 - me];
    }
    if (me % 5 == 0)
        value++;
    out[ITEM] = value;
}
