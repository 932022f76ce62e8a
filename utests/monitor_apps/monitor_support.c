#include "monitor_support.h"

#include <string.h>

cl_monitor_api_clstamp api;
struct app app;

void start(cl_command_queue_properties properties)
{
    cl_platform_id platform;

    CHECK(clGetPlatformIDs(1, &platform, NULL));
    REQUIRE(clLoadMonitorApiCLSTAMP(platform, &api));
    app = app_open(0, properties);
}

size_t list_counters(struct entry counters[MAX_COUNTERS])
{
    cl_uint groups[8], ids[MAX_COUNTERS], group_count;
    size_t count = 0, size;

    CHECK(api.GetCounterGroups(app.device, 8, groups, &group_count));
    for (cl_uint g = 0; g < group_count; g++) {
        CHECK(api.GetCounterGroupInfo(app.device, groups[g], CL_GROUP_COUNTERS_CLSTAMP, sizeof(ids),
                                      ids, &size));
        for (size_t i = 0; i < size / sizeof(*ids); i++) {
            REQUIRE(count < MAX_COUNTERS);
            counters[count++] = (struct entry){ groups[g], ids[i], 0 };
        }
    }
    return count;
}

const char *name_of(struct entry counter)
{
    static _Thread_local char name[64];

    CHECK(api.GetCounterInfo(app.device, counter.group, counter.counter, CL_COUNTER_NAME_CLSTAMP,
                             sizeof(name), name, NULL));
    return name;
}

static struct entry find_among(const struct entry *entries, size_t count, const char *name)
{
    for (size_t i = 0; i < count; i++)
        if (!strcmp(name_of(entries[i]), name))
            return entries[i];
    app_fail(__FILE__, __LINE__, name, 0);
}

struct entry find_counter(const char *name)
{
    struct entry counters[MAX_COUNTERS];

    return find_among(counters, list_counters(counters), name);
}

cl_monitor_clstamp monitor_of(const char *const names[])
{
    cl_monitor_clstamp monitor = MAKE(api.CreateMonitor, app.device);

    for (; *names; names++) {
        struct entry counter = find_counter(*names);

        CHECK(api.SelectMonitorCounters(monitor, CL_TRUE, counter.group, 1, &counter.counter));
    }
    return monitor;
}

cl_monitor_clstamp query_of(const char *set_name)
{
    cl_uint set;

    CHECK(api.GetQuerySetByName(app.device, set_name, &set));
    return MAKE(api.CreateQuery, app.device, set);
}

void begin(cl_monitor_clstamp monitor)
{
    CHECK(api.EnqueueBeginMonitor(app.queue, monitor, 0, NULL, NULL));
}

void end(cl_monitor_clstamp monitor)
{
    CHECK(api.EnqueueEndMonitor(app.queue, monitor, 0, NULL, NULL));
}

bool is_available(cl_monitor_clstamp monitor)
{
    cl_bool available;

    CHECK(api.GetMonitorInfo(monitor, CL_MONITOR_RESULT_AVAILABLE_CLSTAMP, sizeof(available),
                             &available, NULL));
    return available;
}

static size_t wait_for_entries(cl_monitor_clstamp monitor, struct entry entries[MAX_COUNTERS])
{
    size_t written, size;

    CHECK(api.GetMonitorResult(monitor, CL_MONITOR_WAIT_CLSTAMP, MAX_COUNTERS * sizeof(*entries),
                               entries, &written));
    CHECK(api.GetMonitorInfo(monitor, CL_MONITOR_RESULT_SIZE_CLSTAMP, sizeof(size), &size, NULL));
    REQUIRE(is_available(monitor) && size == written);
    return written / sizeof(*entries);
}

cl_ulong value_of(cl_monitor_clstamp monitor, const char *name)
{
    struct entry entries[MAX_COUNTERS];

    return find_among(entries, wait_for_entries(monitor, entries), name).value;
}

void print_and_delete(cl_monitor_clstamp monitor)
{
    struct entry entries[MAX_COUNTERS];
    size_t count = wait_for_entries(monitor, entries);
    char reason[512];

    for (size_t i = 0; i < count; i++)
        printf("%s%s=%lu", i ? " " : "", name_of(entries[i]), entries[i].value);
    CHECK(api.GetMonitorInfo(monitor, CL_MONITOR_REASON_CLSTAMP, sizeof(reason), reason, NULL));
    printf(reason[0] ? " (%s)\n" : "%s\n", reason);
    CHECK(api.DeleteMonitor(monitor));
}
