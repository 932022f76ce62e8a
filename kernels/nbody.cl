// All pairs: a long loop of vector arithmetic, in a function that is inlined.
// small: global=256 local=64 float[1024] float[1024] int=256
// large: global=2048 local=64 float[8192] float[8192] int=2048
static float3 pull(float4 body, float4 other)
{
    float3 offset = other.xyz - body.xyz;
    float inverse = rsqrt(dot(offset, offset) + 0.001f);
    return offset * (other.w * inverse * inverse * inverse);
}

kernel void nbody(global float4 *acceleration, global const float4 *bodies, int n)
{
    float4 body = bodies[get_global_id(0)];
    float3 sum = 0;
    for (int i = 0; i < n; i++)
        sum += pull(body, bodies[i]);
    acceleration[get_global_id(0)] = (float4)(sum, 0);
}
