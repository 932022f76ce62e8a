// The text of `clstamp log` and OCL_PROFILING_LOG, read back.
#pragma once

#include <array>
#include <cstdint>
#include <map>
#include <string>
#include <vector>

struct Log {
    std::map<std::string, std::string> fields; // "simd", "EU id", "dispatch Mask", ... as printed
    uint64_t prolog, epilog;
    std::array<uint64_t, 3> first, last;
    std::vector<uint64_t> ts;
};

struct LoggedLaunch {
    std::string kernel;
    std::vector<unsigned> legend;          // the line of each tsN
    std::map<std::string, uint64_t> times; // "queued", "submit", "start", "end"
    uint64_t total = 0;
    std::vector<Log> logs;

    // N of the first tsN on `line`. Throws if there is none.
    size_t stamp_at(unsigned line) const;
};

// A launch with no legend of its own takes that of its kernel's first launch.
std::vector<LoggedLaunch> parse_logs(const std::string &text);

// The number of the first line of `source` that holds `part`. Throws if there is none.
unsigned line_of(const std::string &source, const std::string &part);
