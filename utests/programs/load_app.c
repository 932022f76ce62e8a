/* Many threads, many launches, and a short life of everything for faults to strike. */
#include <pthread.h>
#include <stdatomic.h>
#include <sys/resource.h>

#include "support/app.h"

#define THREADS 8

static struct app app;

/* Some share the kernel, some the queue; some take events and wait on them. */
static void *enqueue_many(void *argument)
{
    size_t index = (size_t)argument;
    struct app own = app;
    cl_event event = NULL;

    if (index & 1)
        own.queue = MAKE(clCreateCommandQueue, app.context, app.device, 0);
    if (index & 2) {
        own.kernel = MAKE(clCreateKernel, app.program, "bump");
        CHECK(clSetKernelArg(own.kernel, 0, sizeof(cl_mem), &app.counters));
    }
    for (long i = 0; i < app_number; i++) {
        app_bump(&own, own.queue, index & 4 ? &event : NULL);
        if (index & 4 && i % 8 == 0)
            CHECK(clWaitForEvents(1, &event));
        if (index & 4)
            CHECK(clReleaseEvent(event));
    }
    CHECK(clFinish(own.queue));
    if (index & 1)
        CHECK(clReleaseCommandQueue(own.queue));
    if (index & 2)
        CHECK(clReleaseKernel(own.kernel));
    return NULL;
}

/* Each thread makes the given number of launches. */
static void threads(void)
{
    pthread_t ids[THREADS];

    app = app_open(0, 0);
    for (size_t i = 0; i < THREADS; i++)
        REQUIRE(!pthread_create(&ids[i], NULL, enqueue_many, (void *)i));
    for (size_t i = 0; i < THREADS; i++)
        REQUIRE(!pthread_join(ids[i], NULL));
    REQUIRE(app_count(&app) == THREADS * app_number);
    app_close(&app);
}

/* Launches in batches, every other one with an event. Returns the peak resident KiB so far. */
static long launch_batches(long count)
{
    struct rusage usage;
    cl_event event;

    for (long i = 1; i <= count; i++) {
        app_bump(&app, app.queue, i % 2 ? &event : NULL);
        if (i % 2)
            CHECK(clReleaseEvent(event));
        if (i % 1000 == 0)
            CHECK(clFinish(app.queue));
    }
    getrusage(RUSAGE_SELF, &usage);
    return usage.ru_maxrss;
}

/* Prints by how many KiB the last three quarters of the given launches raised the peak. */
static void memory(void)
{
    app = app_open(0, 0);

    long early = launch_batches(app_number / 4);

    printf("%ld\n", launch_batches(app_number - app_number / 4) - early);
    REQUIRE(app_count(&app) == app_number);
    app_close(&app);
}

static atomic_bool context_gone;

static void CL_CALLBACK on_context_gone(cl_context context, void *unused)
{
    (void)context, (void)unused;
    context_gone = true;
}

static void CL_CALLBACK on_complete(cl_event event, cl_int status, void *unused)
{
    (void)event, (void)unused;
    REQUIRE(status == CL_COMPLETE);
}

/* Five commands. Any object of the driver that is left over keeps the context from ending. */
static void whole_life(void)
{
    cl_event first;

    app = app_open(0, 0);
    CHECK(clSetContextDestructorCallback(app.context, on_context_gone, NULL));
    app_bump(&app, app.queue, &first);
    CHECK(clSetEventCallback(first, CL_COMPLETE, on_complete, NULL));
    CHECK(clEnqueueMarkerWithWaitList(app.queue, 1, &first, NULL));
    CHECK(clReleaseEvent(first));
    REQUIRE(app_count(&app) == 1);
    app_bump(&app, app.queue, NULL);
    REQUIRE(app_count(&app) == 2);
    app_close(&app);
    for (int i = 0; i < 5000 && !context_gone; i++)
        app_sleep_ms(1);
    REQUIRE(context_gone);
}

static pthread_mutex_t mutex = PTHREAD_MUTEX_INITIALIZER;
static atomic_bool called;

static void CL_CALLBACK take_mutex(cl_event event, cl_int status, void *unused)
{
    pthread_mutex_lock(&mutex);
    on_complete(event, status, unused);
    pthread_mutex_unlock(&mutex);
    called = true;
}

/* Holds, across clFinish, a lock that its callback needs. */
static void locking_callback(void)
{
    cl_event event;
    cl_int status;

    app = app_open(0, 0);
    app_bump(&app, app.queue, NULL);
    app_sleep_ms(10);
    app_bump(&app, app.queue, &event);
    CHECK(clSetEventCallback(event, CL_COMPLETE, take_mutex, NULL));
    pthread_mutex_lock(&mutex);
    CHECK(clFinish(app.queue));
    pthread_mutex_unlock(&mutex);
    while (!called)
        CHECK(clGetEventInfo(event, CL_EVENT_COMMAND_EXECUTION_STATUS, sizeof(status), &status,
                             NULL));
    CHECK(clReleaseEvent(event));
    app_close(&app);
}

int main(int argc, char **argv)
{
    static const struct scenario scenarios[] = {
        { "threads", threads },
        { "locking-callback", locking_callback },
        { "memory", memory },
        { "whole-life", whole_life },
        { 0 },
    };

    return app_main(argc, argv, scenarios);
}
