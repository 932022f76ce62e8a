// A macro's statements count where it is used; an included file's, in that file.
#include "macros.h"

#define MIX(value, by) value = (value << 3) ^ (by)

kernel void macros(global uint *out, global const uint *in, int n)
{
    uint id = ITEM;
    uint value = id;
    for (int i = 0; i < n; i++)
        MIX(value, i);
    if (id & 1)
        value += digits(id);
    out[id] = value;
}
