// `clstamp export`: the Callgrind and CSV formats, and how it treats its output file.
#include <regex>

#include "support/json.h"
#include "views/scene.h"

namespace
{

// What callgrind_annotate prints, with no percentages and single spaces.
std::string annotate(const std::string &path, const std::string &events)
{
    Outcome outcome = run(
        { "callgrind_annotate", "--show-percs=no", "--threshold=100", "--show=" + events, path });
    EXPECT_EQ(outcome.status, 0) << outcome;
    EXPECT_EQ(outcome.err, "");
    return std::regex_replace(outcome.out, std::regex(" +"), " ");
}

using Callgrind = Scene;

TEST_F(Callgrind, AnnotateAddsUpTheTracesTotals)
{
    write_story();
    // Without the file's own totals, the reader has to add up the lines.
    std::string text = file_text(exported("callgrind"));
    std::string bare = scratch.write("bare", text.substr(0, text.rfind("totals:")));
    const std::string events = "KernelNs,OtherNs,Commands,Count,GlobalLoad,GlobalStore";
    const std::string totals = "901,000 90,000 6 768 2,560 512 PROGRAM TOTALS";
    EXPECT_PRED2(contains, annotate(bare, events), totals + " (calculated)");
    EXPECT_PRED2(contains, annotate(scratch / "callgrind", events), totals + "\n");
}

TEST_F(Callgrind, AnnotateFindsTheSourceBesideIt)
{
    write_story();
    std::string text = annotate(exported("callgrind"), "KernelNs,Count");
    EXPECT_PRED2(contains, text, "100,000 128 a[0] = 1;");
    EXPECT_PRED2(contains, text, "300,000 640 -a[1]");
    EXPECT_PRED2(contains, text, "500,000 0 ???:=SUM(1,2)?\"</script>\"\n");
    EXPECT_PRED2(contains, text, "1,000 0 ???:last_one\n");
    EXPECT_FALSE(contains(text, "WARNING")) << text;
    EXPECT_PRED2(contains, file_text(scratch / "callgrind.src/2-a_b.cl"), "caf\xe9\n");
}

TEST_F(Callgrind, ShowsATraceOfOneCommand)
{
    write_many(1);
    EXPECT_PRED2(contains, annotate(exported("callgrind"), "KernelNs,Commands"),
                 "2,000 1 ???:last_one");
}

class Csv : public Scene
{
  protected:
    // The rows as Python's reader gives them, each by the names of the columns.
    std::vector<Json> rows(const Command &options = {})
    {
        const char *script = "import csv, json, sys\n"
                             "file = open(sys.argv[1], newline='', encoding='latin-1')\n"
                             "rows = list(csv.DictReader(file, strict=True))\n"
                             "assert all(None not in [*row, *row.values()] for row in rows)\n"
                             "print(json.dumps(rows))";
        Outcome outcome = run({ "python3", "-c", script, exported("csv", options) });
        EXPECT_EQ(outcome.status, 0) << outcome;
        return Json(outcome.out).items();
    }

    static std::string cells(const Json &row, const std::vector<std::string> &columns)
    {
        std::string joined;
        for (const std::string &column : columns)
            joined += row[column].text() + "|";
        return joined;
    }
};

TEST_F(Csv, ListsEveryCommandWithTheDriversTimes)
{
    write_story();
    std::vector<Json> all = rows();
    ASSERT_EQ(all.size(), 6u);
    EXPECT_EQ(cells(all[1], { "name", "bytes", "device_ns", "global_x" }),
              "write buffer|4096|90000||");
    EXPECT_EQ(cells(all[2], { "global_x", "global_y", "global_z", "local_x" }), "16|8||4|");
    EXPECT_EQ(cells(all[4], { "device_ns", "start", "fault" }), "||failed with status -5|");
    EXPECT_EQ(cells(all[5], { "name", "tid", "waits_for", "queued", "submit", "start", "end" }),
              "last_one|100|2 4|12001020000|12001021000|12001700000|12001701000|");
}

TEST_F(Csv, ListsKernelsLinesAndThreads)
{
    write_story();
    EXPECT_EQ(cells(rows({ "--table", "kernels" }).at(1),
                    { "kernel", "launches", "device_ns", "global_load_bytes" }),
              "blur|1|400000|2560|");
    EXPECT_EQ(
        cells(rows({ "--table", "lines" }).at(1), { "line", "count", "time_share", "source" }),
        "3|640|0.750000|'-a[1], \"=\";|");
    EXPECT_EQ(cells(rows({ "--table", "threads" }).at(7),
                    { "group_x", "group_y", "eu", "slice", "prolog", "epilog", "ts0", "ts1" }),
              "3|1|1||300000|350000|100|20000|");
}

TEST_F(Csv, NoCellCanBecomeAFormula)
{
    write_story();
    EXPECT_EQ(cells(rows().at(0), { "name", "skip_reason" }), "'" + hostile_name + "|'@binary|");
    for (const char *table : { "commands", "kernels", "lines", "threads" })
        for (const Json &row : rows({ "--table", table }))
            for (const std::string &column : row.keys())
                EXPECT_NE(row[column].text().find_first_of("=+-@\t\r"), 0u) << row.dump();
}

TEST_F(Csv, ShowsATraceOfOneCommandOnStandardOutput)
{
    write_many(1);
    std::vector<std::string> lines = lines_of(clstamp({ "export", trace, "-fcsv", "-o-" }).out);
    ASSERT_EQ(lines.size(), 2u);
    EXPECT_PRED2(contains, lines[1], "last_one,clEnqueueNDRangeKernel,");
}

using Export = Scene;

TEST_F(Export, ViewsOfARealRunAgreeWithTheReport)
{
    Outcome ran = clstamp({ "run", "-q", "-o", trace, "--", in_build("benchmark/run_kernel"),
                            in_source("kernels/mandelbrot.cl"), "small", "3" });
    ASSERT_EQ(ran.status, 0) << ran;
    Json kernel = Json(clstamp({ "report", trace, "--json" }).out)["kernels"][0];
    uint64_t count = 0;
    for (const Json &line : kernel["lines"].items())
        count += line["count"].count();
    EXPECT_GT(count, 3u * 64 * 64);
    std::string text = annotate(exported("callgrind"), "KernelNs,Count");
    EXPECT_PRED2(contains, std::regex_replace(text, std::regex(","), ""),
                 std::to_string(kernel["device_ns"].count()) + " " + std::to_string(count) +
                     " PROGRAM");
    EXPECT_PRED2(contains, text, "12,288 out[y * size + x] = steps;");
    // A heading, and 16 work-groups for each launch that kept its records.
    EXPECT_EQ(lines_of(file_text(exported("csv", { "--table", "threads" }))).size() % 16, 1u);
    EXPECT_GE(occurrences(file_text(exported("perfetto")), "mandelbrot (thread)"), 16u);
}

TEST_F(Export, NamesWhatIsWrongWithTheCommandLine)
{
    const std::pair<Command, std::string> cases[] = {
        { { "-o", "x" }, "--format is missing" },
        { { "--format", "svg", "-o", "x" }, "unknown format 'svg'" },
        { { "--format", "csv" }, "-o FILE is missing" },
        { { "--format", "perfetto", "--table", "lines", "-o", "x" }, "has no table 'lines'" },
    };
    for (const auto &[arguments, message] : cases) {
        Outcome outcome = clstamp(Command{ "export", trace } + arguments);
        EXPECT_EQ(outcome.status, 2);
        EXPECT_PRED2(contains, outcome.err, message);
    }
}

TEST_F(Export, SaysWhyItCannotWrite)
{
    write_many(2000);
    for (const char *format : { "perfetto", "callgrind", "csv" }) {
        Outcome full = clstamp({ "export", trace, "--format", format, "-o", "/dev/full" });
        EXPECT_EQ(full.status, 1);
        EXPECT_PRED2(contains, full.err, "cannot write /dev/full: No space left on device");
    }
    EXPECT_PRED2(contains, clstamp({ "export", trace, "-fcsv", "-o", scratch / "no/x" }).err,
                 "no/x: No such file or directory");
}

TEST_F(Export, NeverWritesOverTheTrace)
{
    write_many(1);
    std::string file = std::filesystem::directory_iterator(trace)->path();
    std::string before = file_text(file);
    Outcome outcome = clstamp({ "export", trace, "--format", "csv", "-o", file });
    EXPECT_EQ(outcome.status, 1);
    EXPECT_PRED2(contains, outcome.err, "is part of the trace");
    EXPECT_EQ(file_text(file), before);
}

TEST_F(Export, KeepsTheOldFileWhenItFails)
{
    write_story();
    std::string old = scratch.write("profile", "earlier");
    scratch.write("profile.src", "a file where the folder belongs");
    Outcome outcome = clstamp({ "export", trace, "--format", "callgrind", "-o", old });
    EXPECT_EQ(outcome.status, 1);
    EXPECT_PRED2(contains, outcome.err, "profile.src");
    EXPECT_EQ(file_text(old), "earlier");
    EXPECT_EQ(std::distance(std::filesystem::directory_iterator(scratch / ""), {}), 3);
}

} // namespace
