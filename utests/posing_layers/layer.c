#include "layer.h"

#include <string.h>

#define EXPORTED __attribute__((visibility("default")))

static cl_icd_dispatch table;
const cl_icd_dispatch *next;

EXPORTED cl_int clGetLayerInfo(cl_layer_info param_name, size_t param_value_size, void *param_value,
                               size_t *param_value_size_ret)
{
    (void)param_value_size_ret;
    if (param_name != CL_LAYER_API_VERSION || param_value_size < sizeof(cl_layer_api_version))
        return CL_INVALID_VALUE;
    *(cl_layer_api_version *)param_value = CL_LAYER_API_VERSION_100;
    return CL_SUCCESS;
}

EXPORTED cl_int clInitLayer(cl_uint num_entries, const cl_icd_dispatch *target_dispatch,
                            cl_uint *num_entries_ret, const cl_icd_dispatch **layer_dispatch_ret)
{
    const cl_uint known = sizeof(table) / sizeof(void *);

    *num_entries_ret = num_entries < known ? num_entries : known;
    next = target_dispatch;
    memcpy(&table, next, *num_entries_ret * sizeof(void *));
    replace_calls(&table);
    *layer_dispatch_ret = &table;
    return CL_SUCCESS;
}
