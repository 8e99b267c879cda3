// Statistics against a brute-force model, on whole traces, windows and saved parts.
#include <gtest/gtest.h>

#include "tests/support/random_trace.h"

namespace tracer::query {
namespace {

using testing::Ask;
using testing::TrueSpan;

struct Truth {
  std::vector<int64_t> durations;
  int64_t total_ns = 0;
  int64_t self_ns = 0;
};

std::map<std::string, Truth> Model(const std::vector<TrueSpan>& spans, storage::Window window) {
  std::map<std::string, Truth> truths;
  std::map<int32_t, std::map<int64_t, const TrueSpan*>> newest_from;
  for (const TrueSpan& span : spans) {
    newest_from[span.tid][span.begin_ns] = newest_from[span.tid][span.end_ns] = nullptr;
    if (!window.Overlaps(span.begin_ns, span.end_ns)) continue;
    truths[span.name].durations.push_back(span.end_ns - span.begin_ns);
    truths[span.name].total_ns += window.Clip(span.end_ns) - window.Clip(span.begin_ns);
  }
  for (const TrueSpan& span : spans) {
    auto& edges = newest_from[span.tid];
    for (auto edge = edges.find(span.begin_ns); edge->first < span.end_ns; ++edge)
      edge->second = &span;
  }
  for (const auto& [tid, edges] : newest_from) {
    for (auto edge = edges.begin(); edge != edges.end(); ++edge) {
      if (edge->second == nullptr || !truths.contains(edge->second->name)) continue;
      truths[edge->second->name].self_ns +=
          window.Clip(std::next(edge)->first) - window.Clip(edge->first);
    }
  }
  return truths;
}

void ExpectRows(const v1::StatsResponse& stats, std::map<std::string, Truth> truths) {
  ASSERT_EQ(stats.rows().size(), truths.size());
  for (const v1::StatsRow& row : stats.rows()) {
    auto& [durations, total_ns, self_ns] = truths[row.name()];
    std::ranges::sort(durations);
    ASSERT_EQ(row.count(), durations.size());
    EXPECT_EQ(std::tuple(row.total_ns(), row.self_ns(), row.max_ns()),
              std::tuple(total_ns, self_ns, durations.back()));
    for (const auto& [percent, ns] : {std::pair(50, row.p50_ns()), std::pair(99, row.p99_ns())}) {
      const int64_t exact = durations[(durations.size() * percent + 99) / 100 - 1];
      EXPECT_LE(std::abs(ns - exact), exact / 100);
    }
  }
}

TEST(Stats, MatchTheModelForAnyNestingWindowAndCategory) {
  const testing::Scratch scratch;
  for (int seed = 0; seed < 60; ++seed) {
    SCOPED_TRACE(seed);
    testing::HandmadeTrace trace;
    testing::Dice dice(seed);
    std::vector<TrueSpan> spans =
        AddRandomSpans(trace.AddProcess(), dice, {.crossing = seed % 2 == 0, .ends_all = true});
    v1::SaveRequest request;
    v1::Scope& scope = *request.mutable_scope();
    storage::Window window;
    if (seed % 3 == 0) {
      window = {dice.Below(150'000), 150'000 + dice.Below(100'000)};
      scope.mutable_from()->set_after_start_ns(window.from_ns);
      scope.mutable_to()->set_after_start_ns(window.to_ns);
    }
    if (seed % 5 == 0) {
      scope.mutable_selection()->add_categories("b");
      std::erase_if(spans, [](const TrueSpan& span) { return span.category != "b"; });
    }
    const storage::Source source = trace.Open();
    v1::StatsRequest by_name;
    *by_name.mutable_scope() = scope;
    ExpectRows(Ask(Stats, source, by_name), Model(spans, window));
    by_name.add_group_by("arg:absent");  // self time then takes its way across blocks
    ExpectRows(Ask(Stats, source, by_name), Model(spans, window));
    by_name.set_group_by(0, "thread");
    by_name.set_slowest(1);
    const v1::StatsResponse by_thread = Ask(Stats, source, by_name);
    for (const int32_t tid : {spans.front().tid, spans.back().tid}) {
      v1::StatsResponse part;
      for (const v1::StatsRow& row : by_thread.rows()) {
        EXPECT_EQ(row.slowest(0).dur_ns(), row.max_ns());
        if (row.group(0) == "1/" + std::to_string(tid)) *part.add_rows() = row;
      }
      std::vector<TrueSpan> own = spans;
      std::erase_if(own, [tid](const TrueSpan& span) { return span.tid != tid; });
      ExpectRows(part, Model(own, window));
    }
    testing::WriteFile(scratch / "part.trace", Ask(Save, source, request).data());
    ExpectRows(Ask(Stats, testing::Must(storage::Source::Open({scratch / "part.trace"}))),
               Model(spans, window));
  }
}

}  // namespace
}  // namespace tracer::query
