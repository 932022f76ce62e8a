/* Poses as the Intel GPU whose PCI id is in POSED_DEVICE_ID. The driver's compiler is not fooled.
 */
#include <stdlib.h>

#include "layer.h"

static cl_int get_device_info(cl_device_id device, cl_device_info query, size_t size, void *answer,
                              size_t *answer_size)
{
    cl_int status = next->clGetDeviceInfo(device, query, size, answer, answer_size);
    const char *id = getenv("POSED_DEVICE_ID");

    if (status == CL_SUCCESS && answer && id && query == CL_DEVICE_ID_INTEL)
        *(cl_uint *)answer = (cl_uint)strtoul(id, NULL, 16);
    return status;
}

void replace_calls(cl_icd_dispatch *table)
{
    table->clGetDeviceInfo = get_device_info;
}
