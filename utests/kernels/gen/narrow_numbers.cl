// Bytes and words, with saturation and bit fields.
// test: global=64 local=32 uint[256]<1 uint[65]<4000000000
kernel void narrow_numbers(global uint4 *out, global const uint *in)
{
    uint item = get_global_id(0), a = in[item], b = in[item + 1];
    char4 bytes = add_sat(as_char4(a), as_char4(b)) - (as_char4(a) >> (char4)3);
    ushort2 words = rhadd(as_ushort2(a), as_ushort2(b)) + sub_sat(as_ushort2(a), as_ushort2(b));

    out[item] = (uint4)(as_uint(bytes), as_uint(words), popcount(a) + clz(b >> item) + (a >> 7 & 63),
                        bitselect(a, b, 0xff0u) + abs_diff((int)a, (int)b) + (int)a % 1000);
}
