// Runs a test application under the layer itself, with no `clstamp run`, and reads its trace.
#pragma once

#include "support/process.h"

extern "C" {
#include "analysis/walk.h"
}

// The pointers of `raw` are not valid; `waits` stands for one of them.
struct Recorded : walk_command {
    trace_command raw;
    std::vector<uint64_t> waits;
};

struct Recording {
    // The command's first word is a program of utests/programs. The mode is events, and the layer
    // that of this build, unless `environment` says otherwise.
    explicit Recording(const Command &command, const Environment &environment = {});
    Recording(const Recording &) = delete;
    ~Recording();

    // How many launches of the kernel with that name are in the trace.
    uint64_t launches(const std::string &name = "bump") const;

    Scratch scratch;
    Outcome outcome;
    analysis *trace = nullptr;
    std::vector<Recorded> commands; // by process, then in the order enqueued
    std::vector<walk_call> calls;
};

// Runs a program of utests/programs.
Outcome run_app(Command command, const Environment &environment = {});

// Entries of `second` win.
Environment operator+(const Environment &first, Environment second);

Environment with_layer();
Environment on_mock_driver();

// Has Intel's driver give event times on the GPU's clock. By default they are on the host's.
Environment on_gpu_clock();
