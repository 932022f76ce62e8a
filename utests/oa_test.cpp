// clstamp oa, on synthetic recordings. Values come from i915-perf-reader or from the writer.
#include <functional>
#include <gtest/gtest.h>
#include <random>
#include <sstream>

#include "support/json.h"
#include "support/oa_recording.h"

namespace
{

const uint64_t WRAP = uint64_t(1) << 32, MS = 1000000, IDLE = WRITER_IDLE;
const uint32_t REPORT_LOST = 2, BUFFER_LOST = 3;
using Counts = std::vector<uint64_t>;

Json read_json(OaRecording &recording, const Command &options = {})
{
    Outcome outcome = clstamp(Command{ "oa", recording.path(), "--json" } + options);
    EXPECT_EQ(outcome.status, 0) << outcome;
    return Json(outcome.out);
}

Counts contexts(const Json &document)
{
    Counts all;
    for (const Json &item : document["timeline"].items())
        all.push_back(item["context"].is_null() ? IDLE : item["context"].count());
    return all;
}

Counts values(const Json &document, const std::string &counter)
{
    Counts all;
    for (const Json &item : document["timeline"].items())
        all.push_back(item["counters"][counter].count());
    return all;
}

// An item as i915-perf-reader prints it.
struct PeerItem {
    uint64_t start, end, context;
    std::map<std::string, std::string> counters;
};

std::vector<PeerItem> ask_peer(const std::string &path)
{
    Outcome outcome = run({ "i915-perf-reader", "-c", "all", path });
    EXPECT_EQ(outcome.status, 0) << outcome;
    std::istringstream lines(outcome.out);
    std::vector<PeerItem> items;
    for (std::string line; getline(lines, line);) {
        auto hex_after = [&](const char *mark) {
            return stoull(line.substr(line.find(mark) + strlen(mark)), nullptr, 16);
        };
        size_t colon = line.find(": ");
        if (line.rfind("Time: ", 0) == 0)
            items.push_back({ hex_after("CPU="), hex_after("-"), 0, {} });
        else if (line.rfind("hw_id=", 0) == 0)
            items.back().context = hex_after("=");
        else if (line.rfind("   ", 0) == 0)
            items.back().counters[line.substr(3, colon - 3)] = line.substr(colon + 2);
    }
    return items;
}

// Counters start anywhere and wrap, but never go full circle within an item, which the peer misses.
// The CPU's clock drifts.
void write_random(OaRecording &recording, unsigned seed)
{
    std::mt19937_64 random(seed);
    uint64_t cpu_ns = OaRecording::CPU_BASE, paired = recording.ticks = random() % (WRAP / 4);
    auto move_counters = [&](uint64_t limit) {
        recording.clocks += random() % limit;
        for (uint64_t &counter : recording.a)
            counter += random() % limit;
        for (int i = 0; i < 8; i++) {
            recording.b[i] += random() % limit;
            recording.c[i] += random() % limit;
        }
    };
    auto pair = [&] {
        cpu_ns += recording.cpu_ns(recording.ticks) - recording.cpu_ns(paired) + random() % 500;
        oa_write_pair(&recording, cpu_ns, paired = recording.ticks);
    };

    move_counters(UINT64_MAX);
    pair();
    uint32_t context = 1;
    for (int i = 0; i < 120; i++) {
        if (random() % 4 == 0)
            context = random() % 4 ? uint32_t(random() % 3) : WRITER_IDLE;
        recording.ticks += 1 + random() % 50000;
        move_counters(1 << 25);
        oa_write_report(&recording, context);
        recording.ticks += 100;
        if (i == 119 || random() % 20 == 0)
            pair();
    }
}

// Returns how many the peer has too. It prints only what Intel lists for the metric set.
size_t expect_same_counters(const Json &ours, const PeerItem &peer)
{
    size_t compared = 0;
    for (const std::string &name : ours.keys()) {
        std::string peer_name = name;
        if (name.rfind("Eu", 0) == 0 && peer.counters.count("XveActive"))
            peer_name.replace(0, 2, "Xve");
        if (!peer.counters.count(peer_name))
            continue;
        compared++;
        const std::string &expected = peer.counters.at(peer_name);
        if (contains(expected, "."))
            EXPECT_NEAR(ours[name].number(), stod(expected), 1e-6 + stod(expected) * 1e-6) << name;
        else
            EXPECT_EQ(ours[name].count(), stoull(expected)) << name;
    }
    return compared;
}

class OaPeer : public testing::TestWithParam<const synthetic_gpu *>
{
};

TEST_P(OaPeer, RandomRecordingsEqualThePeers)
{
    for (unsigned seed = 1; seed <= 6; seed++) {
        SCOPED_TRACE(seed);
        OaRecording recording(*GetParam(), seed % 2 ? "ComputeBasic" : "RenderBasic");
        write_random(recording, seed);
        std::vector<PeerItem> expected = ask_peer(recording.path());
        Json ours = read_json(recording);
        Counts our_contexts = contexts(ours);

        ASSERT_FALSE(expected.empty());
        ASSERT_EQ(ours["timeline"].size(), expected.size());
        for (size_t i = 0; i < expected.size(); i++) {
            Json item = ours["timeline"][i];
            EXPECT_EQ(our_contexts[i], expected[i].context);
            EXPECT_EQ(item["cpu_start_ns"].count(), expected[i].start);
            EXPECT_EQ(item["cpu_end_ns"].count(), expected[i].end);
            EXPECT_EQ(item["counters"].keys().size(), GetParam() == &haswell ? 16U : 19U);
            size_t least = GetParam() == &dg2 && seed % 2 ? 7 : item["counters"].keys().size();
            EXPECT_GE(expect_same_counters(item["counters"], expected[i]), least);
        }
    }
}

INSTANTIATE_TEST_SUITE_P(, OaPeer,
                         testing::Values(&haswell, &broadwell, &skylake, &ice_lake, &tiger_lake,
                                         &dg2),
                         [](const auto &info) { return info.param->name; });

TEST(Oa, CountersThatAMetricSetLacksAreLeftOut)
{
    const std::vector<std::pair<const synthetic_gpu *, const char *>> sets = {
        { &haswell, "MemoryReads" },     { &haswell, "SamplerBalance" },
        { &haswell, "ComputeExtended" }, { &skylake, "GpuBusyness" },
        { &tiger_lake, "EuActivity1" },  { &tiger_lake, "L3_1" },
    };
    for (const auto &[gpu, set] : sets) {
        OaRecording recording(*gpu, set);
        write_random(recording, 1);
        PeerItem peer = ask_peer(recording.path()).at(0);
        Json ours = read_json(recording)["timeline"][0]["counters"];
        for (const char *name : { "GpuCoreClocks", "EuActive", "EuStall" })
            EXPECT_EQ(ours.has(name), peer.counters.count(name) != 0) << set << " " << name;
        if (ours.has("GpuCoreClocks")) {
            EXPECT_EQ(ours["GpuCoreClocks"].count(), stoull(peer.counters["GpuCoreClocks"])) << set;
        }
    }
}

TEST(Oa, AnItemClosesAtEachContextChangeAndAtTheEnd)
{
    const std::map<std::vector<uint32_t>, Counts> cases = {
        { {}, {} },
        { { 1 }, {} },
        { { 1, 2, 1 }, { 1, 2 } },
        { { 1, 2, 1, 1 }, { 1, 2, 1 } },
        { { 0, WRITER_IDLE, WRITER_IDLE, 2, 2 }, { 0, IDLE, 2 } },
    };
    for (const auto &[reports, expected] : cases) {
        OaRecording recording(skylake);
        recording.pair(0);
        oa_write_record(&recording, 999, "unknown", 7);
        recording.reports(reports);
        recording.pair(skylake.hz);
        EXPECT_EQ(contexts(read_json(recording)), expected);
    }
}

TEST(Oa, TextHasARowForEachItemAndGap)
{
    OaRecording recording(skylake, "Odd\033name");
    recording.pair(0);
    recording.reports({ 0x1a, WRITER_IDLE });
    recording.a[21] += 5;
    recording.reports({ WRITER_IDLE });
    recording.lose(BUFFER_LOST);
    recording.reports({ 1 });
    EXPECT_EQ(
        clstamp({ "oa", recording.path() }).out,
        "Skylake (0x1912), 24 EUs, metric set Odd?name\n\n"
        "  CPU start (ns)     CPU end (ns)    context       GpuTime  GpuCoreClocks"
        "  AvgGpuCoreFrequency  GpuBusy  EuActive  EuStall     CsThreads\n"
        "   1000000000000    1000001000000       0x1a       1000000        1000000"
        "           1000000000     0.0%      0.0%     0.0%           100\n"
        "   1000001000000    1000002000000       idle       1000000        1000000"
        "           1000000000     0.0%      0.0%     0.0%           100 RasterizedPixels=20\n"
        "   1000002000000    1000003000000        gap  buffer lost\n\n"
        "Reports: 4, items: 2, losses: 1\n");
}

TEST(Oa, LostReportsAreGapsThatNoItemBridges)
{
    OaRecording recording(skylake);
    recording.pair(0);
    recording.lose(REPORT_LOST);
    recording.reports({ 1, 1, 1 });
    recording.lose(REPORT_LOST);
    recording.a[4] += 777;
    recording.reports({ 1, 1 });
    recording.pair(skylake.hz);

    Json document = read_json(recording);
    EXPECT_EQ(values(document, "CsThreads"), (Counts{ 200, 100 }));
    EXPECT_EQ(document["losses"].count(), 2U);
    ASSERT_EQ(document["gaps"].size(), 1U);
    EXPECT_EQ(document["gaps"][0]["cpu_start_ns"].count(), OaRecording::CPU_BASE + 2 * MS);
    EXPECT_EQ(document["gaps"][0]["cpu_end_ns"].count(), OaRecording::CPU_BASE + 3 * MS);
    EXPECT_EQ(values(read_json(recording, { "--each-report" }), "GpuTime"), (Counts{ MS, MS, MS }));
}

TEST(Oa, RawCountersMayWrapManyTimesInOneItem)
{
    for (const synthetic_gpu *gpu : { &haswell, &skylake, &dg2 }) {
        auto step = [&](size_t n) {
            bool wide = gpu == &skylake
                            ? n < 32
                            : gpu == &dg2 && ((n >= 4 && n < 24) || (n >= 28 && n < 32));
            return wide ? (n + 200) * WRAP + n % 2 * (WRAP / 3) : WRAP - 1 - n * 50000000;
        };
        OaRecording recording(*gpu);
        recording.pair(0);
        for (int report = 0; report <= 10; report++, recording.ticks += gpu->hz) {
            oa_write_report(&recording, 1);
            recording.clocks += step(44);
            for (size_t n = 0; n < 45; n++)
                recording.a[n] += step(n);
            recording.b[3] += step(40);
            recording.c[2] += step(44);
        }

        Json item = read_json(recording, { "--raw" })["timeline"][0];
        ASSERT_EQ(item["raw"]["A"].size(), gpu == &haswell ? 45U : gpu == &dg2 ? 38U : 36U);
        for (size_t n = 0; n < item["raw"]["A"].size(); n++)
            EXPECT_EQ(item["raw"]["A"][n].count(), 10 * step(n)) << gpu->name << " A" << n;
        EXPECT_EQ(item["raw"]["B"][3].count(), 10 * step(40));
        EXPECT_EQ(item["counters"]["GpuCoreClocks"].count(), 10 * step(44));
        EXPECT_EQ(item["counters"]["AvgGpuCoreFrequency"].count(), step(44));
        EXPECT_TRUE(contains(clstamp({ "oa", "--raw", recording.path() }).out,
                             " B3=" + std::to_string(10 * step(40)) + " "));
    }
}

TEST(Oa, TimesAreRightAcrossTimestampWraps)
{
    const uint64_t S = 12000000;
    // Ticks of the pairs before the first report, of that report, and so on.
    const struct {
        Counts before;
        uint64_t start;
        Counts between;
        uint64_t end;
        Counts after;
    } cases[] = {
        { { WRAP - S }, WRAP - 100, {}, WRAP + 100, { WRAP + S } },
        { { WRAP - 2 * S }, WRAP - S, { WRAP - 100, WRAP + 100 }, WRAP + S, { WRAP + 2 * S } },
        { { 16 * WRAP - S }, 16 * WRAP - 100, {}, 16 * WRAP + 100, { 16 * WRAP + S } },
        { { 0 }, S, { WRAP / 2, 3 * WRAP }, 3 * WRAP + 2 * S, { 3 * WRAP + 3 * S } },
        { { WRAP + 100 }, WRAP - 100, {}, WRAP + S, { WRAP + 2 * S } },
        { {}, WRAP - S, {}, WRAP + S, { WRAP + 2 * S } },
        { { 0, S, S }, 2 * S, {}, 3 * S, {} },
        { { 5 * WRAP }, 5 * WRAP + S, {}, 5 * WRAP + 2 * S, {} },
    };
    for (const synthetic_gpu *gpu : { &skylake, &dg2 }) {
        for (const auto &times : cases) {
            OaRecording recording(*gpu);
            auto write = [&](const Counts &pairs, const Counts &reports) {
                for (uint64_t ticks : pairs)
                    recording.pair(ticks);
                for (uint64_t ticks : reports) {
                    recording.ticks = ticks;
                    oa_write_report(&recording, 1);
                }
            };
            write(times.before, { times.start });
            write(times.between, { times.end });
            write(times.after, {});

            SCOPED_TRACE(gpu->name + (" case " + std::to_string(&times - cases)));
            Json item = read_json(recording)["timeline"][0];
            EXPECT_NEAR(item["cpu_start_ns"].number(), double(recording.cpu_ns(times.start)), 2);
            EXPECT_NEAR(item["cpu_end_ns"].number(), double(recording.cpu_ns(times.end)), 2);
            EXPECT_EQ(item["counters"]["GpuTime"].count(),
                      recording.cpu_ns(times.end - times.start) - OaRecording::CPU_BASE);
        }
    }
}

TEST(Oa, FindsAClockPairThatIsFarAhead)
{
    const uint64_t items = 40000;
    OaRecording recording(skylake);
    recording.pair(0);
    for (uint64_t i = 0; i < items / 2; i++)
        recording.reports({ 1, 2 });
    recording.reports({ 1 });
    // The CPU's clock runs a thousandth faster.
    oa_write_pair(&recording, OaRecording::CPU_BASE + (items + 1) * 1001000, recording.ticks);

    std::istringstream lines(clstamp({ "oa", recording.path() }).out);
    uint64_t seen = 0;
    for (std::string line; getline(lines, line);) {
        if (uint64_t start = strtoull(line.c_str(), nullptr, 10)) {
            ASSERT_EQ(start, OaRecording::CPU_BASE + seen++ * 1001000);
        }
    }
    EXPECT_EQ(seen, items);
}

TEST(Oa, ReadsFromAPipe)
{
    OaRecording recording(tiger_lake);
    for (unsigned i = 0; i < 2000; i++) {
        recording.pair(recording.ticks);
        recording.reports({ i / 100 });
    }
    Outcome piped = run({ "sh", "-c", "cat \"$1\" | \"$0\" oa --json /dev/stdin",
                          in_build("bin/clstamp"), recording.path() });
    Counts expected(20, 100 * MS);
    expected.back() -= MS;
    EXPECT_EQ(values(Json(piped.out), "GpuTime"), expected) << piped.err;
}

TEST(Oa, ARecordingCutShortGivesAllThatItHolds)
{
    OaRecording recording(skylake);
    recording.pair(0);
    recording.reports({ 1, 2, 2, 2 });
    uint64_t whole = recording.size();
    recording.reports({ 3 });

    for (uint64_t extra : { 263U, 8U, 1U }) {
        std::filesystem::resize_file(recording.path(), whole + extra);
        Outcome outcome = clstamp({ "oa", "--json", recording.path() });
        EXPECT_EQ(outcome.status, 0) << outcome;
        EXPECT_EQ(values(Json(outcome.out), "GpuTime"), (Counts{ MS, 2 * MS }));
        EXPECT_TRUE(Json(outcome.out)["cut_short"].boolean());
        EXPECT_TRUE(contains(outcome.err, "byte offset " + std::to_string(whole))) << outcome;
    }
}

void expect_fault(OaRecording &recording, uint64_t offset, const std::string &cause,
                  size_t items = 0)
{
    Outcome outcome = clstamp({ "oa", "--json", recording.path() });
    EXPECT_EQ(outcome.status, 1) << outcome;
    EXPECT_TRUE(contains(outcome.err,
                         recording.path() + ": at byte offset " + std::to_string(offset) + ": "))
        << outcome;
    EXPECT_TRUE(contains(outcome.err, cause)) << outcome;
    EXPECT_EQ(outcome.out.empty() ? 0 : Json(outcome.out)["timeline"].size(), items) << outcome;
}

using Damage = std::function<void(OaRecording &)>;

Damage record(uint32_t type, const std::vector<uint16_t> &payload)
{
    return [=](OaRecording &to) { oa_write_record(&to, type, payload.data(), 2 * payload.size()); };
}

Damage device(uint32_t pci_id, uint32_t hz, uint32_t format)
{
    return [=](OaRecording &to) {
        to.gpu = { "", pci_id, hz, format, 0, 1, 1 };
        oa_write_device(&to, "ComputeBasic");
    };
}

TEST(Oa, ABadHeaderIsAnErrorWithOffsetAndCause)
{
    const std::map<std::string, Damage> cases = {
        { "empty", [](OaRecording &) {} },
        { "not a recording",
          [](OaRecording &to) { fputs("#!/bin/sh\necho not a recording\n", to.file); } },
        { "version 2", record(65536, { 2, 0, 0, 0 }) },
        { "xe driver", record(4, { 1, 0, 0, 0 }) },
        { "holds 4 bytes, where it needs 336", record(65537, { 0, 0 }) },
        { "device 0x1234", device(0x1234, 1, 10) },
        { "device 0x0166", device(0x0166, 1, 5) },
        { "0 Hz", device(0x1912, 0, 10) },
        { "format is 5", device(0x1912, 1, 5) },
        { "holds 20 bytes", record(65538, { 0, 1, 1, 8, 1, 1, 9000, 1, 0x101, 0xff }) },
        { "no EU", record(65538, { 0, 1, 1, 8, 1, 1, 2, 1, 0x101, 0 }) },
        { "too narrow", record(65538, { 0, 1, 1, 99, 1, 1, 2, 1, 0x101, 0xff }) },
        { "no device information", [](OaRecording &to) { to.reports({ 1 }); } },
    };
    for (const auto &[cause, damage] : cases) {
        OaRecording recording(skylake, nullptr);
        damage(recording);
        expect_fault(recording, 0, cause);
    }
    EXPECT_TRUE(contains(clstamp({ "oa", "no such file" }).err, "no such file: No such file"));
}

TEST(Oa, MissingRecordsAreErrors)
{
    OaRecording no_topology(skylake, nullptr), no_pair(skylake);
    oa_write_device(&no_topology, "ComputeBasic");
    expect_fault(no_topology, no_topology.size(), "no device topology");
    no_pair.reports({ 1, 1 });
    expect_fault(no_pair, no_pair.size(), "no timestamp correlation");
}

TEST(Oa, DamageKeepsTheItemsBeforeIt)
{
    const std::map<std::string, Damage> cases = {
        { "size 0", [](OaRecording &to) { fwrite("\1\0\0\0\0\0\0", 8, 1, to.file); } },
        { "report of 4 bytes", record(1, { 0, 0 }) },
        { "where it needs 16", record(65539, { 0, 0 }) },
        { "CPU clock", [](OaRecording &to) { oa_write_pair(&to, 5, 2000); } },
        { "GPU clock", [](OaRecording &to) { oa_write_pair(&to, to.cpu_ns(2000), 500); } },
        { "second recording", device(0x1912, 1, 10) },
    };
    for (const auto &[cause, damage] : cases) {
        OaRecording recording(skylake);
        recording.pair(1000);
        recording.reports({ 1, 2, 2 });
        uint64_t offset = recording.size();
        damage(recording);
        recording.reports({ 3, 4 });
        expect_fault(recording, offset, cause, 2);
    }
}

} // namespace
