// Lanes that leave nested loops at different times, in work-groups that fill no whole thread.
// test: global=35x6 local=7x3 uint[210]<1 uint[210]<500
kernel void loops(global uint *out, global const uint *in)
{
    uint item = get_global_id(1) * 35 + get_global_id(0), value = in[item], sum = 0;

    for (uint i = 0; i < value % 7; i++) {
        if ((value >> i) % 5 == 0)
            continue;
        for (uint j = i; j < 9; j++) {
            sum += in[(item + j) % 210] ^ i;
            if (sum % 11 == 0)
                break;
            if (sum % 97 == 0)
                return;
        }
    }
    switch (value % 4) {
    case 0:
        sum *= 3;
    case 1:
        sum += in[0];
        break;
    case 2:
        sum /= value + 1;
    }
    out[item] = sum;
}
