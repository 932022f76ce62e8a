/* Prints the answers and errors by which an application might notice the layer. */
#include <errno.h>
#include <stdatomic.h>

#include "support/app.h"

#define SAY(call) printf("%s = %d\n", #call, (int)(call))

static struct app app;
static atomic_int callbacks;

static void show_queue(cl_command_queue queue)
{
    cl_command_queue_properties properties;
    cl_queue_properties list[8] = { 0 };
    size_t size = 99;
    cl_ulong time;
    cl_event event;

    CHECK(clGetCommandQueueInfo(queue, CL_QUEUE_PROPERTIES, sizeof(properties), &properties, NULL));
    SAY(clGetCommandQueueInfo(queue, CL_QUEUE_PROPERTIES_ARRAY, sizeof(list), list, &size));
    printf("properties %lu; list of %zu bytes: %lu %lu %lu\n", properties, size, list[0], list[1],
           list[2]);
    SAY(clGetCommandQueueInfo(queue, CL_QUEUE_PROPERTIES_ARRAY, 1, list, NULL));
    app_bump(&app, queue, &event);
    CHECK(clFinish(queue));
    CHECK(clReleaseCommandQueue(queue));
    /* The event outlives the application's hold on its queue. */
    SAY(clGetEventProfilingInfo(event, CL_PROFILING_COMMAND_END, sizeof(time), &time, NULL));
    CHECK(clReleaseEvent(event));
}

static void queues(void)
{
    const cl_bitfield choices[] = { 0, CL_QUEUE_PROFILING_ENABLE,
                                    CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE };
    const cl_queue_properties empty[] = { 0 }, unknown[] = { 0x7777, 1, 0 };
    cl_int status;

    for (int i = 0; i < 3; i++) {
        const cl_queue_properties list[] = { CL_QUEUE_PROPERTIES, choices[i], 0 };

        show_queue(MAKE(clCreateCommandQueue, app.context, app.device, choices[i]));
        show_queue(MAKE(clCreateCommandQueueWithProperties, app.context, app.device, list));
    }
    show_queue(MAKE(clCreateCommandQueueWithProperties, app.context, app.device, NULL));
    show_queue(MAKE(clCreateCommandQueueWithProperties, app.context, app.device, empty));
    REQUIRE(!clCreateCommandQueueWithProperties(app.context, app.device, unknown, &status));
    SAY(status);
    REQUIRE(!clCreateCommandQueue(app.context, NULL, 0, &status));
    SAY(status);
}

static void errors(void)
{
    const size_t four = 4, three = 3;
    cl_event untouched = NULL;
    cl_int status;
    int value;

    SAY(clEnqueueNDRangeKernel(NULL, app.kernel, 1, NULL, &four, NULL, 0, NULL, NULL));
    SAY(clEnqueueNDRangeKernel(app.queue, app.kernel, 0, NULL, &four, NULL, 0, NULL, NULL));
    SAY(clEnqueueNDRangeKernel(app.queue, app.kernel, 9, NULL, &four, NULL, 0, NULL, NULL));
    SAY(clEnqueueNDRangeKernel(app.queue, app.kernel, 1, NULL, &four, &three, 0, NULL, &untouched));
    SAY(clEnqueueReadBuffer(app.queue, app.counters, CL_TRUE, 4096, 4, &value, 0, NULL, NULL));
    SAY(clEnqueueCopyBufferRect(app.queue, app.counters, app.counters, NULL, NULL, NULL, 0, 0, 0, 0,
                                0, NULL, NULL));
    SAY(clEnqueueBarrier(NULL));
    SAY(clFinish(NULL));
    SAY(clWaitForEvents(0, NULL));
    SAY(clGetEventProfilingInfo(NULL, CL_PROFILING_COMMAND_END, 0, NULL, NULL));
    REQUIRE(
        !clEnqueueMapBuffer(app.queue, NULL, CL_TRUE, CL_MAP_READ, 0, 4, 0, NULL, NULL, &status));
    SAY(status);
    REQUIRE(!untouched);
}

/* It also uses OpenCL, as callbacks often do. */
static void CL_CALLBACK on_complete(cl_event event, cl_int status, void *data)
{
    cl_int seen;

    CHECK(clGetEventInfo(event, CL_EVENT_COMMAND_EXECUTION_STATUS, sizeof(seen), &seen, NULL));
    REQUIRE(status == CL_COMPLETE && seen == CL_COMPLETE && data == &app);
    callbacks++;
}

static void events(void)
{
    cl_event gate = MAKE(clCreateUserEvent, app.context), event;
    cl_uint references;

    CHECK(clEnqueueTask(app.queue, app.kernel, 1, &gate, &event));
    CHECK(clGetEventInfo(event, CL_EVENT_REFERENCE_COUNT, sizeof(references), &references, NULL));
    SAY(references);
    SAY(clSetEventCallback(event, CL_COMPLETE, NULL, NULL));
    SAY(clSetEventCallback(event, 77, on_complete, &app));
    SAY(clSetEventCallback(event, CL_COMPLETE, on_complete, &app));
    CHECK(clSetUserEventStatus(gate, CL_COMPLETE));
    CHECK(clFinish(app.queue));
    while (!callbacks)
        app_sleep_ms(1);
    CHECK(clReleaseEvent(event));
    CHECK(clReleaseEvent(gate));
}

static void errno_after_calls(void)
{
    errno = EDOM;
    for (int i = 0; i < 100; i++)
        app_bump(&app, app.queue, NULL);
    CHECK(clFinish(app.queue));
    SAY(errno);
}

/* Any argument leaves out the bad calls, some of which crash Intel's driver. */
int main(int argc, char **argv)
{
    (void)argv;
    app = app_open(0, 0);
    queues();
    if (argc == 1)
        errors();
    events();
    errno_after_calls();
    SAY(app_count(&app));
    SAY(callbacks);
    app_close(&app);
    return 0;
}
