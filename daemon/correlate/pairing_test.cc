// Spans and launches, against simple models.
#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <set>

#include "tests/support/random_trace.h"

namespace tracer::daemon {
namespace {

using testing::Ask;
using testing::Must;

TEST(Pairing, ASpanHasADurationExactlyWhenBothItsEndsWereKept) {
  using Seen = std::tuple<int64_t, int32_t, std::string, int64_t>;  // -1: no end; -2: no begin
  for (int seed = 0; seed < 60; ++seed) {
    testing::HandmadeTrace trace;
    testing::Dice dice(seed);
    std::vector<Seen> expected;
    for (const testing::TrueSpan& span :
         AddRandomSpans(trace.AddProcess(), dice, {.drops = seed % 4 != 0})) {
      const bool has_end = span.end_ns >= 0 && !span.end_dropped;
      if (!span.begin_dropped) {
        expected.emplace_back(span.begin_ns, span.tid, span.name,
                              has_end ? span.end_ns - span.begin_ns : -1);
      } else if (has_end) {
        expected.emplace_back(span.end_ns, span.tid, "", -2);
      }
    }
    std::ranges::sort(expected);
    std::vector<Seen> seen;
    const v1::QueryResponse answer = Ask(query::Query, trace.Open());
    for (const v1::Event& event : answer.events()) {
      seen.emplace_back(event.ts_ns(), event.tid(), event.name(),
                        event.has_dur_ns()      ? event.dur_ns()
                        : event.begin_missing() ? -2
                                                : -1);
    }
    ASSERT_EQ(seen, expected) << seed;
  }
}

TEST(Pairing, LeakedSpansAreGivenUpOldestFirst) {
  testing::HandmadeTrace trace;
  testing::HandmadeProcess& process = trace.AddProcess();
  for (int ns = 1; ns <= 20000; ++ns) process.Begin(1, ns, "a", "leak");
  process.End(1, 20007, "a");
  const v1::StatsRow row = Ask(query::Stats, trace.Open()).rows(0);
  EXPECT_EQ(std::tuple(row.count(), row.unfinished(), row.max_ns()), std::tuple(1, 19999, 7));
}

TEST(Correlation, EveryDeviceEventFindsItsLaunchWhicheverComesFirst) {
  for (int seed = 0; seed < 40; ++seed) {
    testing::HandmadeTrace trace;
    testing::HandmadeProcess& process = trace.AddProcess();
    testing::Dice dice(seed);
    std::map<uint64_t, std::pair<int64_t, std::string>> launches;  // time and enclosing span
    size_t completions = 0;
    for (int64_t ns = 100; ns < 50000; ns += 100) {
      const auto id = static_cast<uint64_t>(dice.Below(300));
      if (dice.OneIn(30)) Must(process.EndBlock());
      if (dice.OneIn(2) && launches.try_emplace(id, ns, "step" + std::to_string(id % 7)).second) {
        const auto tid = static_cast<int32_t>(1 + id % 3);
        process.Begin(tid, ns, "a", launches[id].second);
        process.Launch(tid, ns, id);
        process.End(tid, ns, "a");
      } else {
        const auto tick = static_cast<uint64_t>(ns);
        process.Complete(ns, std::to_string(id), {.id = id, .start = tick - 50, .end = tick - 10});
        ++completions;
      }
    }
    v1::QueryRequest request;
    request.add_kinds(v1::Event::DEVICE);
    const v1::QueryResponse answer = Ask(query::Query, trace.Open(), request);
    ASSERT_EQ(answer.events().size(), completions);
    for (const v1::Event& event : answer.events()) {
      const auto launch = launches.find(std::stoi(event.name()));
      ASSERT_EQ(event.has_launch(), launch != launches.end()) << seed;
      if (!event.has_launch()) continue;
      ASSERT_EQ(event.launch().ts_ns(), launch->second.first);
      ASSERT_THAT(event.launch().stack(), ::testing::ElementsAre(launch->second.second));
    }
  }
}

}  // namespace
}  // namespace tracer::daemon
