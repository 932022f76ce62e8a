/* What the applications that use monitors share. */
#ifndef CLSTAMP_UTESTS_MONITOR_SUPPORT_H
#define CLSTAMP_UTESTS_MONITOR_SUPPORT_H

#include "support/app.h"

#include <CL/cl_clstamp_monitor.h>

extern cl_monitor_api_clstamp api;
extern struct app app;

/* Loads `api`, and then opens `app`. */
void start(cl_command_queue_properties properties);

/* An entry of a packed result. */
struct entry {
    cl_uint group, counter;
    cl_ulong value;
};

#define MAX_COUNTERS 32

/* Fills in the ids of all counters on offer, and returns how many there are. */
size_t list_counters(struct entry counters[MAX_COUNTERS]);

/* The name lasts until the thread's next call. */
const char *name_of(struct entry counter);

/* The counter must be on offer. */
struct entry find_counter(const char *name);

/* A monitor of the counters whose names follow. */
#define MONITOR(...) monitor_of((const char *const[]){ __VA_ARGS__, NULL })
cl_monitor_clstamp monitor_of(const char *const names[]);

cl_monitor_clstamp query_of(const char *set_name);

/* On the application's queue, with no wait list. */
void begin(cl_monitor_clstamp monitor);
void end(cl_monitor_clstamp monitor);

bool is_available(cl_monitor_clstamp monitor);

/* Waits for the result, which must hold that counter. */
cl_ulong value_of(cl_monitor_clstamp monitor, const char *name);

/* Waits for the result, prints it on one line with any reason, and deletes the monitor. */
void print_and_delete(cl_monitor_clstamp monitor);

#endif
