/* GPGPU_WALKER: makes a launch's EU threads, places them on the device and runs them. */
#ifndef CLSTAMP_GEN_MODEL_WALKER_H
#define CLSTAMP_GEN_MODEL_WALKER_H

#include <stdint.h>

/* What earlier commands have set. */
struct pipeline {
    uint64_t general_base, surface_base, dynamic_base, indirect_base, instruction_base;
    uint32_t scratch;     /* the offset from general_base, with log2 of KiB a thread in bits 3:0 */
    uint32_t descriptors; /* the offset of the interface descriptors from dynamic_base */
};

void walker_run(const struct pipeline *pipeline, const uint32_t *command);

#endif
