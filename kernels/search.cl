// Binary search: dependent loads, and a loop with an early exit.
// small: global=8192 local=128 uint[8192]<1 uint[8192]<1000000 sorted[16384]<1000000 int=16384
// large: global=131072 local=128 uint[131072]<1 uint[131072]<10000000 sorted[1048576]<10000000
// large: int=1048576
kernel void search(global int *places, global const uint *wanted, global const uint *keys, int n)
{
    uint key = wanted[get_global_id(0)];
    int low = 0, high = n, place = -1;
    while (low < high) {
        int middle = (low + high) / 2;
        if (keys[middle] == key) {
            place = middle;
            break;
        }
        if (keys[middle] < key)
            low = middle + 1;
        else
            high = middle;
    }
    places[get_global_id(0)] = place;
}
