/* Poses as a device that shares no memory with the host. */
#include <string.h>

#include "layer.h"

static cl_int get_device_info(cl_device_id device, cl_device_info query, size_t size, void *answer,
                              size_t *answer_size)
{
    cl_int status = next->clGetDeviceInfo(device, query, size, answer, answer_size);

    if (answer && (query == CL_DEVICE_SVM_CAPABILITIES || query == CL_DEVICE_HOST_UNIFIED_MEMORY))
        memset(answer, 0, size);
    return status;
}

static cl_int set_svm_pointer(cl_kernel kernel, cl_uint index, const void *pointer)
{
    (void)kernel, (void)index, (void)pointer;
    return CL_INVALID_OPERATION;
}

void replace_calls(cl_icd_dispatch *table)
{
    table->clGetDeviceInfo = get_device_info;
    table->clSetKernelArgSVMPointer = set_svm_pointer;
}
