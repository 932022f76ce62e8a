// `clstamp log`, on thread records that the tests make up.
#include <gtest/gtest.h>

#include "support/synthetic_trace.h"

namespace
{

constexpr uint32_t HASWELL = 0x0412, SKYLAKE = 0x1912;

struct Record {
    thread_record head;
    uint32_t stamps[48]; // on Gen, pairs of the clock and its flag
};

struct Launch {
    record_format format = RECORD_CPU_GROUP;
    uint32_t pci_id = 0, stamps = 20;
    nd_range range = { 1, { 0 }, { 1 }, { 0 } };
    launch_shape shape = { { 1, 1, 1 }, 1, 0 };
    std::vector<Record> records;
    int times = 1;
};

std::string log_of(const Launch &given)
{
    Scratch scratch;
    {
        SyntheticTrace trace(scratch / "t", MODE_LOG, {}, given.pci_id);
        SyntheticMap map;

        map.format = given.format;
        map.text = "kernel void k() {\r\n\tfirst(); // caf\xe9 \x1b[0m\r\n}";
        map.layout = { 0, sizeof(Record), given.format == RECORD_GEN ? 8u : 4u, 0, 0 };
        map.lines = { { 0, 2 } };
        map.stamps.resize(given.stamps);
        trace_command launch = trace.launch(trace.kernel("k"), 100000);
        launch.range = given.range;
        launch.times = { 320306542080, 320306617600, 320308817920, 320308857600 };
        launch.probes = {
            trace.map(map),       given.shape,         0, 0, 0, nullptr, sizeof(Record),
            given.records.size(), given.records.data()
        };
        for (int i = 0; i < given.times; i++)
            trace.write(launch);
    }
    Outcome outcome = clstamp({ "log", scratch / "t" });
    EXPECT_EQ(outcome.status, 0) << outcome;
    return outcome.out;
}

TEST(LogText, HasBeignetsLayout)
{
    const uint32_t offsets[] = { 64,   0, 930,  0, 1046, 1170, 0, 0, 0, 1624,
                                 1838, 0, 2032, 0, 2312, 2560, 0, 0, 0, 2972 };
    Launch launch;
    Record record = { { 5197, 11699, 7u << 24 | 1u << 8, 1, 0, 0 }, {} };

    for (size_t i = 0; i < 20; i++) {
        record.stamps[2 * i] = 5197 + offsets[i];
        record.stamps[2 * i + 1] = offsets[i] ? 0 : GEN_STAMP_UNREACHED;
    }
    launch.format = RECORD_GEN;
    launch.pci_id = HASWELL;
    launch.range = { 1, { 4 }, { 2 }, { 1 } };
    launch.shape.simd_width = 16;
    launch.records = { record, { { 5000, 6000, 0, 1, 0, 0 }, {} } };
    std::string log = log_of(launch);

    EXPECT_TRUE(contains(log, "== kernel k, launch 0, global 2, local 1, offset 4 ==\n")) << log;
    EXPECT_TRUE(contains(log, R"(
queued = 320306542080
submit = 320306617600
start  = 320308817920
end    = 320308857600
Total log number is 2
-------------------------- Log 0 --------------------------
| fix functions id:   7     simd:   16   kernel id:    0  |
| thread id:          0     EU id:   1   half slice id: 0 |
| dispatch Mask:   1 prolog:       197  epilog:      6699 |
| globalX:   4~   4  globalY:   0~   0  globalZ:   0~   0 |
|  ts0 :        64  | ts1 :         0  | ts2 :       930  |
|  ts3 :         0  | ts4 :      1046  | ts5 :      1170  |
|  ts6 :         0  | ts7 :         0  | ts8 :         0  |
|  ts9 :      1624  | ts10:      1838  | ts11:         0  |
|  ts12:      2032  | ts13:         0  | ts14:      2312  |
|  ts15:      2560  | ts16:         0  | ts17:         0  |
|  ts18:         0  | ts19:      2972  |                  |
-------------------------- Log 1 --------------------------
)")) << log;
}

TEST(LogText, FromGen8OnGivesSlicesAndTakesOffTheProbes)
{
    Launch launch;

    launch.format = RECORD_GEN;
    launch.pci_id = SKYLAKE;
    launch.stamps = 3;
    launch.shape.simd_width = 16;
    launch.records = { { { 1000, 2000, 1u << 14 | 2u << 12 | 5u << 8 | 6, 0xffff, 0, 10 },
                         { 1300, 1, 1010, 0, 1100, 0 } } };
    std::string log = log_of(launch);

    EXPECT_TRUE(contains(log, "| thread id:   6  EU id:   5  sub slice id: 2 slice id: 1 |\n"
                              "| dispatch Mask:ffff"))
        << log;
    EXPECT_TRUE(contains(log, "|  ts0 :       270  | ts1 :         1  | ts2 :        80  |"))
        << log;
    EXPECT_TRUE(contains(log, "| disturbed")) << log;
}

TEST(LogText, RangesTileANonUniformLaunchWithAnOffset)
{
    Launch launch;

    launch.format = RECORD_GEN_PORTABLE;
    launch.range = { 2, { 100, 200 }, { 8, 4 }, { 6, 4 } };
    launch.shape = { { 6, 4, 1 }, 2, 16 };
    launch.records.assign(4, { { 10, 20, 0, 0, 0, 0 }, {} });
    launch.records[3].head.prolog = 1; // no thread has this slot, so it must not be the origin
    std::string log = log_of(launch);

    EXPECT_TRUE(contains(log, "Total log number is 3\n")) << log;
    EXPECT_TRUE(contains(log, "globalX: 100~ 103  globalY: 200~ 202")) << log;
    EXPECT_TRUE(contains(log, "globalX: 104~ 105  globalY: 202~ 203")) << log;
    EXPECT_TRUE(contains(log, "globalX: 106~ 107  globalY: 200~ 203")) << log;
    EXPECT_EQ(occurrences(log, "prolog:         0  epilog:        10"), 3u) << log;
}

TEST(LogText, ACpuHasOnlyAnEuIdAndShortKernelsStillHaveTwentyRows)
{
    Launch launch;

    launch.stamps = 1;
    launch.records = { { { 10, 20, 3, 0, 0, 0 }, { 12 } } };
    std::string log = log_of(launch);

    EXPECT_TRUE(contains(log, "| fix functions id:   -     simd:    -   kernel id:    0  |\n"
                              "| thread id:          -     EU id:   3   half slice id: - |\n"
                              "| dispatch Mask:   - prolog:"))
        << log;
    EXPECT_TRUE(contains(log, "ts19:         0")) << log;
}

TEST(LogText, TheLegendComesOnceAndRowsGoOnPastTs19)
{
    Launch launch;

    launch.stamps = 22;
    launch.times = 2;
    launch.records = { { { 10, 20, 0, 0, 0, 0 }, {} } };
    launch.records[0].stamps[21] = 15;
    std::string log = log_of(launch);

    EXPECT_EQ(occurrences(log, "ts21  <source>:2    first(); // caf? ?[0m\n"), 1u) << log;
    EXPECT_EQ(occurrences(log, "|  ts21:         5  |                  |                  |"), 2u);
    EXPECT_TRUE(contains(log, "launch 1,"));
}

TEST(LogText, AnOffsetCrossesTheClocksWrapButIsNeverWrappedSilently)
{
    Launch launch;

    launch.range.global[0] = 2;
    launch.records = { { { 0xfffffff0, 0x100000100, 0, 0, 0, 0 }, { 0x10 } },
                       { { 0xfffffff0, 0x300000000, 0, 0, 0, 0 }, { 0x10 } } };
    std::string log = log_of(launch);

    EXPECT_TRUE(contains(log, "ts0 :        32")) << log;
    EXPECT_EQ(occurrences(log, "| wrapped"), 1u) << log;
    EXPECT_GT(log.find("| wrapped"), log.find("Log 1"));
}

TEST(LogText, SaysHowManyLogsTheBudgetLeftOut)
{
    Launch launch;

    launch.range.global[0] = 5000;
    launch.records.assign(3000, { { 10, 20, 0, 0, 0, 0 }, {} });
    std::string log = log_of(launch);

    EXPECT_TRUE(contains(log, "Total log number is 3000\n2000 logs were left out"));
    EXPECT_EQ(occurrences(log, "- Log "), 3000u);
    EXPECT_TRUE(contains(log, "\n-------------------------- Log 2999 -----------------------\n"));
}

} // namespace
