// Images: five reads through a sampler and one write.
// small: global=64x64 local=16x16 image[64x64] image[64x64]
// large: global=384x384 local=16x16 image[384x384] image[384x384]
constant sampler_t nearest = CLK_NORMALIZED_COORDS_FALSE | CLK_ADDRESS_CLAMP_TO_EDGE |
                             CLK_FILTER_NEAREST;

kernel void sharpen(write_only image2d_t out, read_only image2d_t in)
{
    int2 at = (int2)(get_global_id(0), get_global_id(1));
    float4 sum = 5.0f * read_imagef(in, nearest, at);
    sum -= read_imagef(in, nearest, at + (int2)(-1, 0));
    sum -= read_imagef(in, nearest, at + (int2)(1, 0));
    sum -= read_imagef(in, nearest, at + (int2)(0, -1));
    sum -= read_imagef(in, nearest, at + (int2)(0, 1));
    write_imagef(out, at, sum);
}
