// More live values than there are registers at any width, changed under divergence.
// test: global=40 local=20 uint[40]<1 uint[1024]<1000
#define EACH(DO) DO(a, b, 0) DO(b, c, 1) DO(c, d, 2) DO(d, e, 3) DO(e, f, 4) DO(f, g, 5) \
    DO(g, h, 6) DO(h, a, 7)
#define LOAD(name, next, n) uint16 name = in[item + n];
#define MIX(name, next, n) name = name * 3 + next.s123456789abcdef0;

kernel void spills(global uint *out, global const uint16 *in)
{
    uint item = get_global_id(0);

    EACH(LOAD)
    for (uint round = 0; round < item % 3; round++) {
        EACH(MIX)
    }
    uint16 all = a ^ b ^ c ^ d ^ e ^ f ^ g ^ h;
    uint4 quarter = all.lo.lo + all.lo.hi + all.hi.lo + all.hi.hi;
    out[item] = quarter.x + quarter.y + quarter.z + quarter.w;
}
