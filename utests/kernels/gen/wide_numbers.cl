// 64-bit integers, and the operations on doubles that OpenCL rounds exactly.
// test: global=48 local=24 uint[384]<1 uint[96]<4000000000
kernel void wide_numbers(global ulong4 *out, global const long *in)
{
    uint item = get_global_id(0);
    long a = in[item], b = in[47 - item] >> item;
    double root = sqrt(fabs((double)a)) / (double)(b | 1);

    out[item] = (ulong4)(a * b + mul_hi(a, b), a / (b | 1) + (ulong)a % 1000003,
                         add_sat(a, b) ^ rotate(a, b) ^ clz(b), as_ulong(fma(root, root, 1.0)));
}
