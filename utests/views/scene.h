// Traces for the tests of the views. scene.cpp has the numbers that they expect.
#pragma once

#include <gtest/gtest.h>
#include <sstream>

#include "support/process.h"

// The name of one of the story's kernels.
inline const std::string hostile_name = "=SUM(1,2)\n\"</script>\"";

inline std::vector<std::string> lines_of(const std::string &text)
{
    std::vector<std::string> lines;
    std::istringstream stream(text);
    for (std::string line; std::getline(stream, line);)
        lines.push_back(line);
    return lines;
}

class Scene : public testing::Test
{
  protected:
    // Six commands, with all that a view has to get right.
    void write_story();
    // A launch of 2 to 6 us every 10 us, each waiting for the one before. The last is "last_one".
    void write_many(uint64_t count, uint64_t delay_us = 0);
    // Launches of the story's `blur`, whose first work-group takes so long in each.
    void write_blurs(const std::vector<uint64_t> &group_us);

    // Gives the file that it wrote.
    std::string exported(const std::string &format, const Command &more = {})
    {
        std::string path = scratch / format;
        Outcome outcome =
            clstamp(Command{ "export", trace, "--format", format, "-o", path } + more);
        EXPECT_EQ(outcome.status, 0) << outcome;
        return path;
    }

    Scratch scratch;
    std::string trace = scratch / "trace";
};
