// A synthetic i915 recording in a scratch folder.
#pragma once

#include "support/process.h"

extern "C" {
#include "intel_mocks/oa_writer.h"
}

class OaRecording : public oa_writer
{
  public:
    // The CPU's time at tick 0.
    static constexpr uint64_t CPU_BASE = 1000000000000;

    // Writes the header, unless `metric_set` is null.
    explicit OaRecording(const synthetic_gpu &model, const char *metric_set = "ComputeBasic");
    ~OaRecording();

    uint64_t cpu_ns(uint64_t at_ticks) const;
    void pair(uint64_t at_ticks);
    // One report for each context, a millisecond apart. In each millisecond the GPU runs a million
    // clocks and 100 compute threads.
    void reports(const std::vector<uint32_t> &contexts);
    void lose(uint32_t record_type);

    // Both write out all that came before.
    std::string path();
    uint64_t size();

  private:
    Scratch scratch;
};
