// Divergent: neighbouring work-items leave the loop at very different times.
// demo: global=8x8 local=8x2 uint[64]<1 int=256
// small: global=64x64 local=16x16 uint[4096]<1 int=64
// large: global=256x256 local=16x16 uint[65536]<1 int=256
kernel void mandelbrot(global uint *out, int limit)
{
    int x = get_global_id(0), y = get_global_id(1), size = get_global_size(0);
    float c_re = 3.0f * x / size - 2.0f, c_im = 3.0f * y / size - 1.5f;
    float re = 0, im = 0;
    int steps = 0;
    while (steps < limit && re * re + im * im < 4.0f) {
        float next = re * re - im * im + c_re;
        im = 2.0f * re * im + c_im;
        re = next;
        steps++;
    }
    out[y * size + x] = steps;
}
