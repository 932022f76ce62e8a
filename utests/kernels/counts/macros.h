static uint digits(uint value)
{
    uint count = 1;
    while (value > 9) {
        value /= 10;
        count++;
    }
    return count;
}
