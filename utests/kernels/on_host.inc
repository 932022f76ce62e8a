/*
 * Runs a kernel as plain C, one work-item after another, for gcov to count. Its branches must not
 * depend on memory. The tests define KERNEL_FILE, KERNEL, N and the launch's sizes.
 */
typedef unsigned int uint;
static unsigned long ids[2];
static const unsigned long global_size[] = { GLOBAL_X, GLOBAL_Y }, local_size[] = { LOCAL_X, LOCAL_Y };

#define kernel
#define global
#define local static
#define barrier(flags) __asm__ volatile("")
#define get_global_id(d) ids[d]
#define get_global_size(d) global_size[d]
#define get_local_id(d) (ids[d] % local_size[d])
#define get_group_id(d) (ids[d] / local_size[d])

#include "items.h"
#include KERNEL_FILE

int main(void)
{
    static uint out[BUFFER_SIZE], in[BUFFER_SIZE];

    for (ids[1] = 0; ids[1] < GLOBAL_Y; ids[1]++)
        for (ids[0] = 0; ids[0] < GLOBAL_X; ids[0]++)
            KERNEL(out, in, N);
    return 0;
}
