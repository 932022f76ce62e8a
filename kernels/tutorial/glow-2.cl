// The second version in docs/tutorial.md: it squares by multiplying.
// large: global=256x256 local=16x16 float[65536] float[256] int=64 float=0.08
kernel void glow(global float *picture, global const float4 *lamps, int count, float reach)
{
    int column = get_global_id(0), row = get_global_id(1), size = get_global_size(0);
    float x = (float)column / size, y = (float)row / size;
    float light = 0;
    for (int i = 0; i < count; i++) {
        float4 lamp = lamps[i];
        float distance = sqrt((x - lamp.x) * (x - lamp.x) + (y - lamp.y) * (y - lamp.y));
        if (distance < reach)
            light += lamp.z * exp(-4 * distance / reach);
    }
    picture[row * size + column] = light;
}
