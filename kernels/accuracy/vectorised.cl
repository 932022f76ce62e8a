// No loop and no branch, so a CPU runs many work-items in one vector.
// large: global=524288 local=256 float[524288] float[524288]
#define TIMES_4(step) step step step step
#define TIMES_16(step) TIMES_4(TIMES_4(step))

kernel void vectorised(global float *out, global const float *in)
{
    float x = in[get_global_id(0)];
#if PARTS & 1 // multiply and add
    TIMES_4(TIMES_16(x = x * 0.99f + 0.5f;))
#endif
#if PARTS & 2 // divide
    TIMES_4(TIMES_16(x = 7.0f / (x + 1.0f);))
#endif
    out[get_global_id(0)] = x;
}
