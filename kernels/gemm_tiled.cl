// Matrix product through tiles in local memory: barriers inside a loop.
// small: global=64x64 local=16x16 float[4096] float[4096] float[4096] int=64
// large: global=256x256 local=16x16 float[65536] float[65536] float[65536] int=256
#define TILE 16

kernel void gemm_tiled(global float *c, global const float *a, global const float *b, int n)
{
    local float tile_a[TILE][TILE], tile_b[TILE][TILE];
    int x = get_local_id(0), y = get_local_id(1);
    int column = get_global_id(0), row = get_global_id(1);
    float sum = 0;
    for (int start = 0; start < n; start += TILE) {
        tile_a[y][x] = a[row * n + start + x];
        tile_b[y][x] = b[(start + y) * n + column];
        barrier(CLK_LOCAL_MEM_FENCE);
        for (int k = 0; k < TILE; k++)
            sum += tile_a[y][k] * tile_b[k][x];
        barrier(CLK_LOCAL_MEM_FENCE);
    }
    c[row * n + column] = sum;
}
