/* Small layers that make a device pose as another. Each is layer.c and one more file. */
#ifndef CLSTAMP_UTESTS_POSING_LAYERS_LAYER_H
#define CLSTAMP_UTESTS_POSING_LAYERS_LAYER_H

#include <CL/cl_layer.h>

extern const cl_icd_dispatch *next;

void replace_calls(cl_icd_dispatch *table);

#endif
