/*
 * cl_clstamp_monitor: list counters, and measure stretches of a queue's work with them.
 *
 * The clstamp layer serves these functions on every platform, through
 * clGetExtensionFunctionAddressForPlatform. It leaves the extension strings as the driver gave
 * them, so test for the extension by looking a function up.
 *
 * The ids of groups, counters and query sets are opaque. They are not dense, and mean nothing as
 * indices. A counter that a device or the machine lacks is not listed, and its id is not valid.
 *
 * One thread at a time may use a monitor. Different monitors may be used on any threads.
 *
 * Every function may give CL_OUT_OF_HOST_MEMORY, CL_INVALID_DEVICE for a bad device, and
 * CL_INVALID_VALUE for a bad monitor, id, name or parameter, or for too little room.
 */
#ifndef CL_CLSTAMP_MONITOR_H
#define CL_CLSTAMP_MONITOR_H

#include <CL/cl.h>

#ifdef __cplusplus
extern "C" {
#endif

#define cl_clstamp_monitor 1

typedef struct _cl_monitor_clstamp *cl_monitor_clstamp;

/* Groups and counters */

/* Lists the groups that have counters on `device`, as clGetDeviceIDs lists devices. */
typedef cl_int CL_API_CALL clGetCounterGroupsCLSTAMP_t(cl_device_id device, cl_uint num_entries,
                                                       cl_uint *groups, cl_uint *num_groups_ret);

#define CL_GROUP_NAME_CLSTAMP 0x10100        /* char[] */
#define CL_GROUP_DESCRIPTION_CLSTAMP 0x10101 /* char[] */
#define CL_GROUP_COUNTERS_CLSTAMP 0x10102    /* cl_uint[]: their ids */
#define CL_GROUP_MAX_ACTIVE_COUNTERS_CLSTAMP            \
    0x10103 /* cl_uint: how many one monitor can select \
             */

typedef cl_int CL_API_CALL clGetCounterGroupInfoCLSTAMP_t(cl_device_id device, cl_uint group,
                                                          cl_uint param_name,
                                                          size_t param_value_size,
                                                          void *param_value,
                                                          size_t *param_value_size_ret);

#define CL_COUNTER_NAME_CLSTAMP 0x10200        /* char[] */
#define CL_COUNTER_DESCRIPTION_CLSTAMP 0x10201 /* char[] */
#define CL_COUNTER_UNIT_CLSTAMP 0x10202        /* char[] */
#define CL_COUNTER_GROUP_CLSTAMP 0x10203       /* cl_uint */
#define CL_COUNTER_ID_CLSTAMP 0x10204          /* cl_uint */
#define CL_COUNTER_KIND_CLSTAMP 0x10205        /* cl_uint: a CL_COUNTER_KIND_* */
#define CL_COUNTER_TYPE_CLSTAMP 0x10206        /* cl_uint: a CL_COUNTER_TYPE_* */
#define CL_COUNTER_SIZE_CLSTAMP 0x10207        /* size_t: the bytes of a value */
#define CL_COUNTER_RANGE_CLSTAMP 0x10208       /* two values: the least and the greatest */
#define CL_COUNTER_OFFSET_CLSTAMP 0x10209      /* size_t: in a query's data; for query sets only */

#define CL_COUNTER_KIND_EVENT_CLSTAMP 1      /* how often something happened */
#define CL_COUNTER_KIND_DURATION_CLSTAMP 2   /* nanoseconds */
#define CL_COUNTER_KIND_THROUGHPUT_CLSTAMP 3 /* bytes moved */

#define CL_COUNTER_TYPE_UINT_CLSTAMP 1       /* cl_uint */
#define CL_COUNTER_TYPE_ULONG_CLSTAMP 2      /* cl_ulong */
#define CL_COUNTER_TYPE_FLOAT_CLSTAMP 3      /* cl_float */
#define CL_COUNTER_TYPE_PERCENTAGE_CLSTAMP 4 /* cl_float, from 0 to 100 */

typedef cl_int CL_API_CALL clGetCounterInfoCLSTAMP_t(cl_device_id device, cl_uint group,
                                                     cl_uint counter, cl_uint param_name,
                                                     size_t param_value_size, void *param_value,
                                                     size_t *param_value_size_ret);

/* Monitors */

/* Makes a monitor with no counter selected, for queues of `device` and of its sub-devices. */
typedef cl_monitor_clstamp CL_API_CALL clCreateMonitorCLSTAMP_t(cl_device_id device,
                                                                cl_int *errcode_ret);

/* Deletes a monitor or a query, even one that is measuring. */
typedef cl_int CL_API_CALL clDeleteMonitorCLSTAMP_t(cl_monitor_clstamp monitor);

/*
 * Adds counters of one group to the selection, or takes them out, and drops any result. After an
 * error nothing has changed. CL_INVALID_OPERATION: between begin and end, or on a query.
 */
typedef cl_int CL_API_CALL clSelectMonitorCountersCLSTAMP_t(cl_monitor_clstamp monitor,
                                                            cl_bool enable, cl_uint group,
                                                            cl_uint num_counters,
                                                            const cl_uint *counters);

/*
 * A monitor measures the commands enqueued on `queue` between these two. Each is a barrier that
 * also waits for its list, and fails as clEnqueueBarrierWithWaitList does. Begin drops any result,
 * and retains the queue until the monitor is begun again, changed or deleted. Monitors may overlap
 * in any way.
 *
 * CL_INVALID_OPERATION: a second begin, an end without a begin, or a selection that `queue` cannot
 * measure, for which CL_MONITOR_REASON_CLSTAMP gives the reason.
 * CL_INVALID_COMMAND_QUEUE: also a queue of another device, or an end on another queue.
 */
typedef cl_int CL_API_CALL clEnqueueBeginMonitorCLSTAMP_t(cl_command_queue queue,
                                                          cl_monitor_clstamp monitor,
                                                          cl_uint num_events_in_wait_list,
                                                          const cl_event *event_wait_list,
                                                          cl_event *event);
typedef clEnqueueBeginMonitorCLSTAMP_t clEnqueueEndMonitorCLSTAMP_t;

#define CL_MONITOR_RESULT_AVAILABLE_CLSTAMP 0x10300 /* cl_bool */
#define CL_MONITOR_RESULT_SIZE_CLSTAMP 0x10301      /* size_t: of the packed result; 0 until then */
#define CL_MONITOR_REASON_CLSTAMP 0x10302 /* char[]: why a counter was not measured, or "" */

/* Neither flushes nor waits. */
typedef cl_int CL_API_CALL clGetMonitorInfoCLSTAMP_t(cl_monitor_clstamp monitor, cl_uint param_name,
                                                     size_t param_value_size, void *param_value,
                                                     size_t *param_value_size_ret);

/* What to do about a result that is not yet available. */
#define CL_MONITOR_DO_NOT_FLUSH_CLSTAMP 0
#define CL_MONITOR_FLUSH_CLSTAMP 1
#define CL_MONITOR_WAIT_CLSTAMP 2 /* flushes too; not for use in an event callback */

/*
 * Packs the result into `data`, without padding: for each counter its group and its id, both
 * cl_uint, and then its value. It writes as many whole entries as fit, and none while the result is
 * not available. A counter that could not be measured has no entry: it never reads as 0.
 * `size_written` may be NULL. CL_INVALID_OPERATION: a wait for a monitor that has not been ended.
 */
typedef cl_int CL_API_CALL clGetMonitorResultCLSTAMP_t(cl_monitor_clstamp monitor, cl_uint how,
                                                       size_t data_size, void *data,
                                                       size_t *size_written);

/* Query sets: fixed selections, whose values have fixed offsets */

typedef cl_int CL_API_CALL clGetQuerySetsCLSTAMP_t(cl_device_id device, cl_uint num_entries,
                                                   cl_uint *sets, cl_uint *num_sets_ret);

typedef cl_int CL_API_CALL clGetQuerySetByNameCLSTAMP_t(cl_device_id device, const char *name,
                                                        cl_uint *set);

#define CL_QUERY_SET_NAME_CLSTAMP 0x10400         /* char[] */
#define CL_QUERY_SET_NUM_COUNTERS_CLSTAMP 0x10401 /* cl_uint */
#define CL_QUERY_SET_DATA_SIZE_CLSTAMP 0x10402    /* size_t */
#define CL_QUERY_SET_NUM_QUERIES_CLSTAMP 0x10403  /* cl_uint: how many exist; there is no limit */

typedef cl_int CL_API_CALL clGetQuerySetInfoCLSTAMP_t(cl_device_id device, cl_uint set,
                                                      cl_uint param_name, size_t param_value_size,
                                                      void *param_value,
                                                      size_t *param_value_size_ret);

/* Takes the CL_COUNTER_* parameters, for the counter at `index` in the set, from 0. */
typedef cl_int CL_API_CALL clGetQuerySetCounterInfoCLSTAMP_t(cl_device_id device, cl_uint set,
                                                             cl_uint index, cl_uint param_name,
                                                             size_t param_value_size,
                                                             void *param_value,
                                                             size_t *param_value_size_ret);

/* Makes a query: a monitor whose selection is `set`, and which is begun, ended and deleted alike.
 */
typedef cl_monitor_clstamp CL_API_CALL clCreateQueryCLSTAMP_t(cl_device_id device, cl_uint set,
                                                              cl_int *errcode_ret);

/* In a query's data, a counter that could not be measured. It is outside every counter's range. */
#define CL_COUNTER_NO_VALUE_CLSTAMP CL_ULONG_MAX

/*
 * Writes the whole data of a query, or 0 bytes while it is not available.
 * CL_INVALID_OPERATION: the query has not been ended.
 */
typedef cl_int CL_API_CALL clGetQueryDataCLSTAMP_t(cl_monitor_clstamp query, cl_uint how,
                                                   size_t data_size, void *data,
                                                   size_t *size_written);

/* All functions at once */

#define CL_MONITOR_FUNCTIONS_CLSTAMP(FUNCTION) \
    FUNCTION(GetCounterGroups)                 \
    FUNCTION(GetCounterGroupInfo)              \
    FUNCTION(GetCounterInfo)                   \
    FUNCTION(CreateMonitor)                    \
    FUNCTION(DeleteMonitor)                    \
    FUNCTION(SelectMonitorCounters)            \
    FUNCTION(EnqueueBeginMonitor)              \
    FUNCTION(EnqueueEndMonitor)                \
    FUNCTION(GetMonitorInfo)                   \
    FUNCTION(GetMonitorResult)                 \
    FUNCTION(GetQuerySets)                     \
    FUNCTION(GetQuerySetByName)                \
    FUNCTION(GetQuerySetInfo)                  \
    FUNCTION(GetQuerySetCounterInfo)           \
    FUNCTION(CreateQuery)                      \
    FUNCTION(GetQueryData)

/* The member CreateMonitor is the function "clCreateMonitorCLSTAMP", and so on. */
typedef struct cl_monitor_api_clstamp {
/* NOLINTNEXTLINE(bugprone-macro-parentheses) */
#define CL_DECLARE_CLSTAMP(name) cl##name##CLSTAMP_t *name;
    CL_MONITOR_FUNCTIONS_CLSTAMP(CL_DECLARE_CLSTAMP)
#undef CL_DECLARE_CLSTAMP
} cl_monitor_api_clstamp;

/* Looks all functions up. CL_FALSE if the layer is not loaded. */
static inline cl_bool clLoadMonitorApiCLSTAMP(cl_platform_id platform, cl_monitor_api_clstamp *api)
{
    cl_bool found = CL_TRUE;

#define CL_LOAD_CLSTAMP(name)                                                    \
    api->name = (cl##name##CLSTAMP_t *)clGetExtensionFunctionAddressForPlatform( \
        platform, "cl" #name "CLSTAMP");                                         \
    found = found && api->name;
    CL_MONITOR_FUNCTIONS_CLSTAMP(CL_LOAD_CLSTAMP)
#undef CL_LOAD_CLSTAMP
    return found;
}

#ifdef __cplusplus
}
#endif

#endif
