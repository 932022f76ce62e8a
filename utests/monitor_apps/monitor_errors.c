/* Every error of GL_AMD_performance_monitor and GL_INTEL_performance_query, and OpenCL's own. */
#include <string.h>

#include "monitor_support.h"

#define FAILS(code, call) REQUIRE((call) == CL_##code)
#define BAD_VALUE(call) FAILS(INVALID_VALUE, call)
#define ROOM sizeof(room), room, NULL

static char room[256];
static size_t written;

static void bad_ids(void)
{
    start(0);

    struct entry launches = find_counter("launches"), busy = find_counter("device_busy");
    cl_uint group = launches.group, id = launches.counter, count;
    cl_device_id device = app.device;

    FAILS(INVALID_DEVICE, api.GetCounterGroups(NULL, 0, NULL, &count));
    BAD_VALUE(api.GetCounterGroups(device, 0, NULL, NULL));
    BAD_VALUE(api.GetCounterGroups(device, 0, &count, NULL));
    FAILS(INVALID_DEVICE, api.GetCounterGroupInfo(NULL, group, CL_GROUP_NAME_CLSTAMP, ROOM));
    FAILS(INVALID_DEVICE, api.GetCounterInfo(NULL, group, id, CL_COUNTER_NAME_CLSTAMP, ROOM));

    /* Ids that would be good indices, or far past any table, or of recordings. */
    const cl_uint strangers[] = { 0, 1, 2, id + 1, 0x800, 0x810, CL_UINT_MAX };
    for (const cl_uint *bad = strangers; bad < strangers + 7; bad++) {
        BAD_VALUE(api.GetCounterGroupInfo(device, *bad, CL_GROUP_COUNTERS_CLSTAMP, ROOM));
        BAD_VALUE(api.GetCounterGroupInfo(device, *bad, CL_GROUP_NAME_CLSTAMP, ROOM));
        BAD_VALUE(api.GetCounterInfo(device, *bad, id, CL_COUNTER_NAME_CLSTAMP, ROOM));
        BAD_VALUE(api.GetCounterInfo(device, group, *bad, CL_COUNTER_NAME_CLSTAMP, ROOM));
        BAD_VALUE(api.GetCounterInfo(device, group, *bad, CL_COUNTER_TYPE_CLSTAMP, ROOM));
    }
    BAD_VALUE(api.GetCounterInfo(device, group, busy.counter, CL_COUNTER_NAME_CLSTAMP, ROOM));
    BAD_VALUE(api.GetCounterGroupInfo(device, group, CL_COUNTER_NAME_CLSTAMP, ROOM));
    BAD_VALUE(api.GetCounterInfo(device, group, id, CL_COUNTER_OFFSET_CLSTAMP, ROOM));
    BAD_VALUE(api.GetCounterInfo(device, group, id, CL_COUNTER_NAME_CLSTAMP, 8, room, NULL));
    app_close(&app);
}

static void refuse_monitor(cl_monitor_clstamp monitor)
{
    struct entry launches = find_counter("launches");

    BAD_VALUE(api.DeleteMonitor(monitor));
    BAD_VALUE(api.SelectMonitorCounters(monitor, CL_TRUE, launches.group, 1, &launches.counter));
    BAD_VALUE(api.EnqueueBeginMonitor(app.queue, monitor, 0, NULL, NULL));
    BAD_VALUE(api.EnqueueEndMonitor(app.queue, monitor, 0, NULL, NULL));
    BAD_VALUE(api.GetMonitorInfo(monitor, CL_MONITOR_RESULT_SIZE_CLSTAMP, ROOM));
    BAD_VALUE(api.GetMonitorResult(monitor, CL_MONITOR_FLUSH_CLSTAMP, ROOM));
    BAD_VALUE(api.GetQueryData(monitor, CL_MONITOR_FLUSH_CLSTAMP, sizeof(room), room, &written));
}

static void bad_monitors(void)
{
    cl_int status;

    start(0);
    REQUIRE(!api.CreateMonitor(NULL, &status) && status == CL_INVALID_DEVICE);

    cl_monitor_clstamp monitor = MONITOR("launches");
    BAD_VALUE(api.GetMonitorInfo(monitor, CL_GROUP_NAME_CLSTAMP, ROOM));
    BAD_VALUE(api.GetMonitorInfo(monitor, CL_MONITOR_RESULT_SIZE_CLSTAMP, 1, room, NULL));
    BAD_VALUE(api.GetMonitorResult(monitor, 3, ROOM));
    BAD_VALUE(api.GetMonitorResult(monitor, CL_MONITOR_FLUSH_CLSTAMP, 16, NULL, NULL));
    BAD_VALUE(api.GetQueryData(monitor, CL_MONITOR_FLUSH_CLSTAMP, sizeof(room), room, &written));

    /* Deleting one that is measuring is no error. */
    begin(monitor);
    app_bump(&app, app.queue, NULL);
    CHECK(api.DeleteMonitor(monitor));
    refuse_monitor(monitor);
    refuse_monitor(NULL);
    refuse_monitor((cl_monitor_clstamp)app.queue);
    REQUIRE(app_count(&app) == 1);
    app_close(&app);
}

static void bad_selections(void)
{
    start(0);

    struct entry items = find_counter("cs_invocations");
    cl_uint ids[] = { items.counter, find_counter("device_busy").counter };
    cl_monitor_clstamp monitor = MONITOR("launches"), query = query_of("Timing");

    BAD_VALUE(api.SelectMonitorCounters(monitor, CL_TRUE, 1, 0, NULL));
    BAD_VALUE(api.SelectMonitorCounters(monitor, CL_TRUE, items.group, 1, NULL));
    BAD_VALUE(api.SelectMonitorCounters(monitor, CL_TRUE, items.group, 2, ids));
    FAILS(INVALID_OPERATION, api.SelectMonitorCounters(query, CL_FALSE, items.group, 1, ids));
    begin(monitor);
    FAILS(INVALID_OPERATION, api.SelectMonitorCounters(monitor, CL_TRUE, items.group, 1, ids));
    end(monitor);

    /* None of that changed the selection. */
    CHECK(api.GetMonitorResult(monitor, CL_MONITOR_WAIT_CLSTAMP, sizeof(room), room, &written));
    REQUIRE(written == sizeof(struct entry));
    CHECK(api.DeleteMonitor(monitor));
    CHECK(api.DeleteMonitor(query));
    app_close(&app);
}

/* A CPU's queue from before the extension was looked up has no event times. */
static void impossible_selection(void)
{
    struct app early = app_open(0, 0);

    start(0);

    cl_monitor_clstamp timing = MONITOR("device_busy"), counting = MONITOR("launches");
    FAILS(INVALID_OPERATION, api.EnqueueBeginMonitor(early.queue, timing, 0, NULL, NULL));
    CHECK(api.GetMonitorInfo(timing, CL_MONITOR_REASON_CLSTAMP, ROOM));
    REQUIRE(strstr(room, "CL_QUEUE_PROFILING_ENABLE"));

    CHECK(api.EnqueueBeginMonitor(early.queue, counting, 0, NULL, NULL));
    app_bump(&early, early.queue, NULL);
    CHECK(api.EnqueueEndMonitor(early.queue, counting, 0, NULL, NULL));
    REQUIRE(value_of(counting, "launches") == 1);
    CHECK(api.DeleteMonitor(timing));
    CHECK(api.DeleteMonitor(counting));
    app_close(&early);
    app_close(&app);
}

static void misuse(cl_monitor_clstamp monitor, cl_command_queue other)
{
    FAILS(INVALID_OPERATION, api.EnqueueEndMonitor(app.queue, monitor, 0, NULL, NULL));
    FAILS(INVALID_OPERATION, api.GetMonitorResult(monitor, CL_MONITOR_WAIT_CLSTAMP, ROOM));
    FAILS(INVALID_COMMAND_QUEUE, api.EnqueueBeginMonitor(NULL, monitor, 0, NULL, NULL));
    FAILS(INVALID_EVENT_WAIT_LIST, api.EnqueueBeginMonitor(app.queue, monitor, 1, NULL, NULL));
    begin(monitor);
    FAILS(INVALID_OPERATION, api.EnqueueBeginMonitor(app.queue, monitor, 0, NULL, NULL));
    FAILS(INVALID_OPERATION, api.EnqueueBeginMonitor(other, monitor, 0, NULL, NULL));
    FAILS(INVALID_OPERATION, api.GetMonitorResult(monitor, CL_MONITOR_WAIT_CLSTAMP, ROOM));
    FAILS(INVALID_COMMAND_QUEUE, api.EnqueueEndMonitor(other, monitor, 0, NULL, NULL));
    FAILS(INVALID_EVENT_WAIT_LIST, api.EnqueueEndMonitor(app.queue, monitor, 1, NULL, NULL));
    BAD_VALUE(clEnqueueReadBuffer(app.queue, app.counters, CL_TRUE, 0, 4, NULL, 0, NULL, NULL));
    app_bump(&app, app.queue, NULL);
    end(monitor);
    FAILS(INVALID_OPERATION, api.EnqueueEndMonitor(app.queue, monitor, 0, NULL, NULL));
    REQUIRE(value_of(monitor, "launches") == 1);
    CHECK(api.DeleteMonitor(monitor));
}

static void bad_order(void)
{
    start(0);

    cl_command_queue other = MAKE(clCreateCommandQueue, app.context, app.device, 0);
    misuse(MONITOR("launches"), other);
    misuse(query_of("Timing"), other);
    CHECK(clReleaseCommandQueue(other));
    app_close(&app);
}

/* Needs a second platform. */
static void other_device(void)
{
    start(0);

    struct app second = app_open(1, 0);
    cl_monitor_clstamp monitor = MONITOR("launches");
    FAILS(INVALID_COMMAND_QUEUE, api.EnqueueBeginMonitor(second.queue, monitor, 0, NULL, NULL));
    CHECK(api.DeleteMonitor(monitor));
    app_close(&second);
    app_close(&app);
}

static void bad_sets(void)
{
    cl_uint set, count;
    cl_int status;

    start(0);
    FAILS(INVALID_DEVICE, api.GetQuerySets(NULL, 0, NULL, &count));
    BAD_VALUE(api.GetQuerySets(app.device, 1, NULL, NULL));
    BAD_VALUE(api.GetQuerySetByName(app.device, "timing", &set));
    BAD_VALUE(api.GetQuerySetByName(app.device, NULL, &set));
    BAD_VALUE(api.GetQuerySetByName(app.device, "Timing", NULL));
    CHECK(api.GetQuerySetByName(app.device, "Timing", &set));
    CHECK(api.GetQuerySetInfo(app.device, set, CL_QUERY_SET_NUM_COUNTERS_CLSTAMP, sizeof(count),
                              &count, NULL));

    BAD_VALUE(api.GetQuerySetInfo(app.device, 0, CL_QUERY_SET_NAME_CLSTAMP, ROOM));
    BAD_VALUE(api.GetQuerySetInfo(app.device, set, CL_GROUP_NAME_CLSTAMP, ROOM));
    BAD_VALUE(api.GetQuerySetCounterInfo(app.device, set + 1, 0, CL_COUNTER_NAME_CLSTAMP, ROOM));
    BAD_VALUE(api.GetQuerySetCounterInfo(app.device, set, count, CL_COUNTER_NAME_CLSTAMP, ROOM));
    BAD_VALUE(api.GetQuerySetCounterInfo(app.device, set, 0, CL_GROUP_NAME_CLSTAMP, ROOM));
    REQUIRE(!api.CreateQuery(app.device, 1, &status) && status == CL_INVALID_VALUE);
    REQUIRE(!api.CreateQuery(NULL, set, &status) && status == CL_INVALID_DEVICE);
    app_close(&app);
}

static void bad_reads(void)
{
    const cl_uint wait = CL_MONITOR_WAIT_CLSTAMP, flush = CL_MONITOR_FLUSH_CLSTAMP;

    start(0);

    cl_monitor_clstamp query = query_of("Timing");
    FAILS(INVALID_OPERATION, api.GetQueryData(query, flush, sizeof(room), room, &written));
    begin(query);
    FAILS(INVALID_OPERATION, api.GetQueryData(query, wait, sizeof(room), room, &written));
    end(query);
    BAD_VALUE(api.GetQueryData(query, wait, sizeof(room), NULL, &written));
    BAD_VALUE(api.GetQueryData(query, wait, sizeof(room), room, NULL));
    BAD_VALUE(api.GetQueryData(query, wait, 8, room, &written));
    BAD_VALUE(api.GetQueryData(query, 3, sizeof(room), room, &written));
    CHECK(api.DeleteMonitor(query));
    app_close(&app);
}

int main(int argc, char **argv)
{
    static const struct scenario scenarios[] = {
        { "bad_ids", bad_ids },
        { "bad_monitors", bad_monitors },
        { "bad_selections", bad_selections },
        { "impossible_selection", impossible_selection },
        { "bad_order", bad_order },
        { "other_device", other_device },
        { "bad_sets", bad_sets },
        { "bad_reads", bad_reads },
        { NULL, NULL },
    };

    return app_main(argc, argv, scenarios);
}
