/* Writes synthetic recordings in i915-perf-recorder's format. It shares nothing with the reader. */
#ifndef CLSTAMP_UTESTS_OA_WRITER_H
#define CLSTAMP_UTESTS_OA_WRITER_H

#include <stdint.h>
#include <stdio.h>

#define WRITER_IDLE UINT32_MAX

struct synthetic_gpu {
    const char *name;
    uint32_t pci_id, hz, format;
    uint32_t context_valid; /* the flag of a report with a context */
    uint16_t subslices, eus_per_subslice;
};

extern const struct synthetic_gpu haswell, broadwell, skylake, ice_lake, tiger_lake, dg2;

/* The caller moves the counters, which have 64 bits here. A report keeps what the hardware would.
 */
struct oa_writer {
    FILE *file;
    struct synthetic_gpu gpu;
    uint64_t ticks, clocks, a[45], b[8], c[8];
};

void oa_write_record(struct oa_writer *writer, uint32_t type, const void *payload, size_t size);
void oa_write_version(struct oa_writer *writer, uint32_t version);
void oa_write_device(struct oa_writer *writer, const char *metric_set);
/* One slice, whose last subslice is fused off. */
void oa_write_topology(struct oa_writer *writer);
/* The three records above. */
void oa_write_header(struct oa_writer *writer, const char *metric_set);
void oa_write_pair(struct oa_writer *writer, uint64_t cpu_ns, uint64_t ticks);
void oa_write_report(struct oa_writer *writer, uint32_t context);

#endif
