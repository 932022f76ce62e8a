// A 5 by 5 filter: short nested loops, with weights in constant memory.
// small: global=128x128 local=16x16 float[16384] float[17424] float[25] int=5
// large: global=768x768 local=16x16 float[589824] float[595984] float[25] int=5
kernel void convolve(global float *out, global const float *in, constant float *weights, int size)
{
    int x = get_global_id(0), y = get_global_id(1);
    int width = get_global_size(0), pitch = width + size - 1;
    float sum = 0;
    for (int row = 0; row < size; row++)
        for (int column = 0; column < size; column++)
            sum += weights[row * size + column] * in[(y + row) * pitch + x + column];
    out[y * width + x] = sum;
}
