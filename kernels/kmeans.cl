// Finds each point's nearest centre: nested loops, and a branch that the compiler removes.
// small: global=2048 local=64 uint[2048]<1 float[16384] float[128] int=8 int=16
// large: global=65536 local=64 uint[65536]<1 float[524288] float[128] int=8 int=16
kernel void kmeans(global uint *nearest, global const float *points, global const float *centres,
                   int dimensions, int centre_count)
{
    global const float *point = points + get_global_id(0) * dimensions;
    float least = INFINITY;
    uint best = 0;
    for (int centre = 0; centre < centre_count; centre++) {
        float distance = 0;
        for (int d = 0; d < dimensions; d++) {
            float offset = point[d] - centres[centre * dimensions + d];
            distance += offset * offset;
        }
        if (distance < least) {
            least = distance;
            best = centre;
        }
    }
    nearest[get_global_id(0)] = best;
}
