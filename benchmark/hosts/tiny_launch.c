/* Launches a kernel of one work-item, a thousand times a step: nearly all the cost is the host's.
 */
#include <err.h>
#include <stdbool.h>
#include <string.h>

#include "host.h"

#define LAUNCHES_PER_STEP 1000

struct tiny {
    cl_kernel kernel;
    bool floor; /* read each launch's four times: the least that any profiler must do */
};

static void read_times(cl_event event)
{
    cl_ulong time;

    for (cl_uint name = CL_PROFILING_COMMAND_QUEUED; name <= CL_PROFILING_COMMAND_END; name++)
        host_check(clGetEventProfilingInfo(event, name, sizeof(time), &time, NULL), "event times");
    clReleaseEvent(event);
}

static uint64_t launch_many(struct host *host, void *data)
{
    const struct tiny *tiny = data;
    cl_event events[LAUNCHES_PER_STEP];
    size_t one = 1;

    for (size_t i = 0; i < LAUNCHES_PER_STEP; i++)
        host_check(clEnqueueNDRangeKernel(host->queue, tiny->kernel, 1, NULL, &one, &one, 0, NULL,
                                          tiny->floor ? &events[i] : NULL),
                   "clEnqueueNDRangeKernel");
    host_check(clFinish(host->queue), "clFinish");
    for (size_t i = 0; tiny->floor && i < LAUNCHES_PER_STEP; i++)
        read_times(events[i]);
    return 0;
}

int main(int argc, char **argv)
{
    struct host host;

    if (argc != 3)
        errx(2, "usage: tiny_launch plain|floor THOUSANDS|serve");
    struct tiny tiny = { .floor = strcmp(argv[1], "floor") == 0 };
    host_open(&host, tiny.floor ? CL_QUEUE_PROFILING_ENABLE : 0);
    tiny.kernel = host_build(&host, "kernel void tiny(global uint *n) { ++*n; }", "", "tiny");
    host.result = host_integers(&host, 1, 1, false);
    host_check(clSetKernelArg(tiny.kernel, 0, sizeof(cl_mem), &host.result), "clSetKernelArg");
    host_run(&host, argv[2], launch_many, &tiny);
    return 0;
}
