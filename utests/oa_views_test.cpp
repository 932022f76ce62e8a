// `--oa FILE` of report and export, on a made-up trace and a synthetic recording.
#include "support/json.h"
#include "support/oa_recording.h"
#include "views/scene.h"

namespace
{

// In the story, in microseconds: blur runs from 1100 to 1500, two launches of the hostile kernel
// overlap from 1200 to 1600, and last_one runs from 1700 to 1701.
class OaViews : public Scene
{
  protected:
    // A report every 200 us from 1000 to 2000. Between them 1,000 threads start, then 2,000 and so
    // on, and the EUs are active 10% of the time, then 20%. A loss follows the one at `lost_after`.
    void record(uint64_t origin_ns = 5000000000, uint64_t lost_after = 0)
    {
        write_story();
        oa_write_pair(&recording, origin_ns, 0);
        for (uint64_t step = 1, us = 1000; us <= 2000; step++, us += 200) {
            recording.ticks = 12 * us;
            oa_write_report(&recording, step < 3 ? 7 : 8);
            if (us == lost_after)
                recording.lose(2);
            recording.clocks += 200000;
            recording.a[4] += 1000 * step;
            recording.a[7] += step * 24 * 20000;
        }
    }

    Json kernel(const std::string &name)
    {
        report = clstamp({ "report", trace, "--json", "--oa", recording.path() });
        for (const Json &each : Json(report.out)["kernels"].items())
            if (each["name"].text() == name)
                return each["oa"];
        throw std::runtime_error("no kernel " + name);
    }

    OaRecording recording{ skylake };
    Outcome report;
};

TEST_F(OaViews, EachKernelGetsTheCountersOfItsOwnTime)
{
    record();
    Json blur = kernel("blur")["counters"];
    EXPECT_EQ(blur["GpuTime"].count(), 400000U);
    EXPECT_EQ(blur["CsThreads"].count(), 1000U / 2 + 2000 + 3000 / 2);
    EXPECT_DOUBLE_EQ(blur["EuActive"].number(), 20);
    EXPECT_EQ(kernel(hostile_name)["counters"]["CsThreads"].count(), 2000U + 3000);
    EXPECT_EQ(kernel("last_one")["counters"]["CsThreads"].count(), 4000U / 200);
    EXPECT_FALSE(contains(report.err, "covers")) << report;
}

TEST_F(OaViews, AGapCountsForNoKernel)
{
    record(5000000000, 1200);
    EXPECT_EQ(kernel("blur")["covered_ns"].count(), 200000U);
    EXPECT_EQ(kernel("blur")["counters"]["CsThreads"].count(), 1000U / 2 + 3000 / 2);
    EXPECT_TRUE(contains(report.err, "covers only 50% of the kernels' time")) << report;
    EXPECT_TRUE(
        contains(file_text(exported("perfetto", { "--oa", recording.path() })), "reports lost"));
}

TEST_F(OaViews, ARecordingOfAnotherTimeGivesAWarningAndNoZeros)
{
    record(9000000000);
    EXPECT_TRUE(kernel("blur").is_null());
    EXPECT_TRUE(contains(report.err, "covers none of the kernels' time")) << report;
}

TEST_F(OaViews, EveryViewShowsThem)
{
    record();
    const Command oa = { "--oa", recording.path() };
    std::string text = clstamp(Command{ "report", trace } + oa).out;
    EXPECT_TRUE(contains(text, "1.00 GHz     0.0%    20.0%     0.0%           4,000\n")) << text;

    std::string csv = file_text(exported("csv", oa));
    EXPECT_TRUE(contains(csv, ",GpuTime,GpuCoreClocks,AvgGpuCoreFrequency,GpuBusy,EuActive,"))
        << csv;
    EXPECT_TRUE(contains(csv, ",400000,400000,1000000000,0.000000,20.000000,0.000000,4000,"))
        << csv;

    EXPECT_EQ(clstamp(Command{ "report", trace, "--html", scratch / "page" } + oa).status, 0);
    EXPECT_EQ(occurrences(file_text(scratch / "page"), "\"EuActive\""), 3U);

    // The trace ends at 1710 us, within the fourth interval, where 4000.0 threads start.
    std::string packets =
        run({ "sh", "-c", "protoc --decode_raw < \"$0\"", exported("perfetto", oa) }).out;
    for (const char *once :
         { "\"EuActive\"", "\"context 0x7\"", "\"context 0x8\"", "0x40af400000000000" })
        EXPECT_EQ(occurrences(packets, once), 1U) << once;
    EXPECT_FALSE(contains(packets, "VsThreads") || contains(packets, "0x40b3880000000000"));
}

TEST_F(OaViews, MistakesAreErrorsAndLoseNothing)
{
    record();
    std::string path = recording.path(), before = file_text(path);
    Outcome missing = clstamp({ "report", trace, "--oa", scratch / "absent" });
    EXPECT_TRUE(missing.status == 1 && contains(missing.err, "absent: No such file")) << missing;
    EXPECT_EQ(clstamp({ "export", trace, "-f", "callgrind", "-o", "-", "--oa", path }).status, 2);
    EXPECT_EQ(clstamp({ "export", trace, "-f", "csv", "-o", path, "--oa", path }).status, 1);
    EXPECT_EQ(file_text(path), before);
}

} // namespace
