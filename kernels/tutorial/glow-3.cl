// The third version in docs/tutorial.md: a work-group first lists the lamps that can reach it.
// large: global=256x256 local=16x16 float[65536] float[256] int=64 float=0.08 local[1024]
kernel void glow(global float *picture, global const float4 *lamps, int count, float reach,
                 local float4 *near)
{
    int column = get_global_id(0), row = get_global_id(1), size = get_global_size(0);
    float x = (float)column / size, y = (float)row / size;
    local int near_count;
    if (get_local_id(0) == 0 && get_local_id(1) == 0) {
        float2 corner = (float2)(x, y);
        float2 tile = (float2)(get_local_size(0), get_local_size(1)) / size;
        near_count = 0;
        for (int i = 0; i < count; i++)
            if (all(lamps[i].xy > corner - reach) && all(lamps[i].xy < corner + tile + reach))
                near[near_count++] = lamps[i];
    }
    barrier(CLK_LOCAL_MEM_FENCE);

    float light = 0;
    for (int i = 0; i < near_count; i++) {
        float4 lamp = near[i];
        float distance = sqrt((x - lamp.x) * (x - lamp.x) + (y - lamp.y) * (y - lamp.y));
        if (distance < reach)
            light += lamp.z * exp(-4 * distance / reach);
    }
    picture[row * size + column] = light;
}
