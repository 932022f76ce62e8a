// A seven-point stencil over three dimensions, on a grid padded so that it needs no branch.
// small: global=32x32x32 local=32x4x2 float[39304] float[39304] int=34
// large: global=128x128x128 local=32x4x2 float[2197000] float[2197000] int=130
kernel void heat3d(global float *out, global const float *in, int pitch)
{
    size_t plane = pitch * pitch;
    size_t at = (get_global_id(2) + 1) * plane + (get_global_id(1) + 1) * pitch +
                get_global_id(0) + 1;
    float around = in[at - 1] + in[at + 1] + in[at - pitch] + in[at + pitch] +
                   in[at - plane] + in[at + plane];
    out[at] = 0.4f * in[at] + 0.1f * around;
}
