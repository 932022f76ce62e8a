#include "support/oa_recording.h"

OaRecording::OaRecording(const synthetic_gpu &model, const char *metric_set) : oa_writer()
{
    gpu = model;
    file = fopen((scratch / "oa.record").c_str(), "wb");
    if (metric_set)
        oa_write_header(this, metric_set);
}

OaRecording::~OaRecording()
{
    fclose(file);
}

uint64_t OaRecording::cpu_ns(uint64_t at_ticks) const
{
    return CPU_BASE + uint64_t(__int128(at_ticks) * 1000000000 / gpu.hz);
}

void OaRecording::pair(uint64_t at_ticks)
{
    oa_write_pair(this, cpu_ns(at_ticks), at_ticks);
}

void OaRecording::reports(const std::vector<uint32_t> &contexts)
{
    for (uint32_t context : contexts) {
        oa_write_report(this, context);
        ticks += gpu.hz / 1000;
        clocks += 1000000;
        a[4] += 100;
    }
}

void OaRecording::lose(uint32_t record_type)
{
    oa_write_record(this, record_type, nullptr, 0);
}

std::string OaRecording::path()
{
    fflush(file);
    return scratch / "oa.record";
}

uint64_t OaRecording::size()
{
    return std::filesystem::file_size(path());
}
