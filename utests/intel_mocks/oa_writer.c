#include "intel_mocks/oa_writer.h"

#include <string.h>

enum {
    HASWELL_FORMAT = 5,
    GEN8_FORMAT = 10,
    DG2_FORMAT = 12
};

const struct synthetic_gpu haswell = { "Haswell", 0x0412, 12500000, HASWELL_FORMAT, 0, 2, 10 };
const struct synthetic_gpu broadwell = {
    "Broadwell", 0x1616, 12500000, GEN8_FORMAT, 1 << 25, 3, 8
};
const struct synthetic_gpu skylake = { "Skylake", 0x1912, 12000000, GEN8_FORMAT, 1 << 16, 3, 8 };
const struct synthetic_gpu ice_lake = { "IceLake", 0x8a52, 12000000, GEN8_FORMAT, 1 << 16, 6, 8 };
const struct synthetic_gpu tiger_lake = { "TigerLake", 0x9a49, 19200000, GEN8_FORMAT, 0, 6, 16 };
const struct synthetic_gpu dg2 = { "DG2", 0x56a0, 19200000, DG2_FORMAT, 0, 7, 16 };

void oa_write_record(struct oa_writer *writer, uint32_t type, const void *payload, size_t size)
{
    uint32_t header[2] = { type, (uint32_t)(size + sizeof(header)) << 16 };

    fwrite(header, sizeof(header), 1, writer->file);
    if (size)
        fwrite(payload, size, 1, writer->file);
}

void oa_write_version(struct oa_writer *writer, uint32_t version)
{
    oa_write_record(writer, 65536, (uint32_t[]){ version, 0 }, 8);
}

void oa_write_device(struct oa_writer *writer, const char *metric_set)
{
    const struct synthetic_gpu *gpu = &writer->gpu;
    uint32_t payload[84] = { gpu->hz, 0, gpu->pci_id, 0, 350000000, 1150000000, 0, 0, gpu->format };

    snprintf((char *)&payload[9], 256, "%s", metric_set);
    oa_write_record(writer, 65537, payload, sizeof(payload));
}

void oa_write_topology(struct oa_writer *writer)
{
    uint16_t subslices = writer->gpu.subslices, eus = writer->gpu.eus_per_subslice;
    uint16_t payload[20] = { 0, 1, (uint16_t)(subslices + 1), eus, 1, 1, 2, 2 };

    payload[8] = (uint16_t)(1 | ((1 << subslices) - 1) << 8);
    for (int i = 0; i <= subslices; i++)
        payload[9 + i] = (uint16_t)((1 << eus) - 1);
    oa_write_record(writer, 65538, payload, sizeof(payload));
}

void oa_write_header(struct oa_writer *writer, const char *metric_set)
{
    oa_write_version(writer, 1);
    oa_write_device(writer, metric_set);
    oa_write_topology(writer);
}

void oa_write_pair(struct oa_writer *writer, uint64_t cpu_ns, uint64_t ticks)
{
    oa_write_record(writer, 65539, (uint64_t[]){ cpu_ns, ticks % (UINT64_C(1) << 36) }, 16);
}

static void put_low_dwords(uint32_t *to, const uint64_t *counters, int count)
{
    for (int i = 0; i < count; i++)
        to[i] = (uint32_t)counters[i];
}

void oa_write_report(struct oa_writer *writer, uint32_t context)
{
    uint32_t format = writer->gpu.format, valid = writer->gpu.context_valid;
    uint32_t report[64] = { 1 << 19, (uint32_t)writer->ticks << (format == DG2_FORMAT) };

    if (format == HASWELL_FORMAT) {
        put_low_dwords(&report[3], writer->a, 45);
    } else {
        report[0] |= context == WRITER_IDLE ? 0 : valid;
        report[2] = context == WRITER_IDLE && valid ? 0xdead : context;
        report[3] = (uint32_t)writer->clocks;
        put_low_dwords(&report[4], writer->a, 36);
        for (int i = 0; i < 32; i++)
            ((uint8_t *)&report[40])[i] = (uint8_t)(writer->a[i] >> 32);
    }
    if (format == DG2_FORMAT) {
        report[40] = (uint32_t)writer->a[36];
        report[46] = (uint32_t)writer->a[37];
    }
    put_low_dwords(&report[48], writer->b, 8);
    put_low_dwords(&report[56], writer->c, 8);
    oa_write_record(writer, 1, report, sizeof(report));
}
