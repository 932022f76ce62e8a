// Transposes through a tile: one barrier, and nothing but memory traffic.
// small: global=256x256 local=16x16 float[65536] float[65536] int=256
// large: global=2000x2000 local=16x16 float[4000000] float[4000000] int=2000
kernel void transpose(global float *out, global const float *in, int n)
{
    local float tile[16][17];
    int x = get_local_id(0), y = get_local_id(1);
    int left = get_group_id(0) * 16, top = get_group_id(1) * 16;
    tile[y][x] = in[(top + y) * n + left + x];
    barrier(CLK_LOCAL_MEM_FENCE);
    out[(left + y) * n + top + x] = tile[x][y];
}
