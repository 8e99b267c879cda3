// Ranks and runs compared, on seeded noise.
#include <gtest/gtest.h>

#include "tests/support/random_trace.h"

namespace tracer::query {
namespace {

using testing::Ask;
using Diffs = v1::DiffResponse;

TEST(Ranks, MatchTheModelByKeyAndByOccurrence) {
  for (int seed = 0; seed < 20; ++seed) {
    SCOPED_TRACE(seed);
    testing::HandmadeTrace trace;
    testing::Dice dice(seed);
    std::vector<testing::HandmadeProcess*> ranks;
    ranks.reserve(5);
    for (int rank = 0; rank < 2 + seed % 4; ++rank)
      ranks.push_back(&trace.AddProcess({.pid = 1 + rank, .rank = rank}));
    std::map<int64_t, int64_t> late_ns;
    for (int64_t step = 1; step <= 50; ++step) {
      std::vector<std::pair<int64_t, int64_t>> arrivals;
      for (int64_t rank = 0; rank < std::ssize(ranks); ++rank) {
        const int64_t ns =
            arrivals.emplace_back(step * 10'000 + 8 * dice.Below(1000) + rank + 1, rank).first;
        ranks[rank]->Begin(1, step * 10'000, "app", "work");
        ranks[rank]->End(1, ns, "app");
        ranks[rank]->Begin(1, ns, "mpi", "barrier", {{"n", step}});
        if (dice.OneIn(9)) testing::Must(ranks[rank]->EndBlock());
        ranks[rank]->End(1, step * 10'000 + 9000, "mpi");
      }
      std::ranges::sort(arrivals);
      late_ns[arrivals.back().second] +=
          arrivals.back().first - arrivals[(arrivals.size() - 1) / 2].first;
    }
    ranks[0]->Begin(1, 600'000, "mpi", "barrier", {{"n", 51}});
    v1::RanksRequest request;
    request.set_name("barrier");
    if (seed % 2 == 0) request.add_keys("n");
    const v1::RanksResponse answer = Ask(Ranks, trace.Open(), request);
    EXPECT_EQ(std::tuple(answer.edge(), answer.matches(), answer.first_incomplete().key()),
              std::tuple(v1::RanksRequest::BEGIN, 51, seed % 2 == 0 ? "n=51" : "#51"));
    ASSERT_EQ(answer.ranks_size(), ranks.size());
    for (const v1::RanksResponse::Rank& rank : answer.ranks()) {
      ASSERT_EQ(rank.doing_size(), 1);
      EXPECT_EQ(
          std::tuple(rank.late_ns(), rank.doing(0).ns(), rank.doing(0).name(), rank.missing()),
          std::tuple(late_ns[rank.rank()], rank.late_ns(), "work", rank.rank() == 0 ? 0 : 1));
    }
  }
}

TEST(Ranks, LatenessMayOverlapTheLaterInstances) {
  testing::HandmadeTrace trace;
  for (int rank = 0; rank < 2; ++rank) {
    testing::HandmadeProcess& process = trace.AddProcess({.pid = 1 + rank, .rank = rank});
    process.Begin(1, 1, "app", "main");
    for (int64_t i = 1; i <= 100'000; ++i)
      process.Instant(1, rank * 1'000'000'000 + 10 * i, "app", "step");
  }
  v1::RanksRequest request;
  request.set_name("step");
  const v1::RanksResponse::Rank late = Ask(Ranks, trace.Open(), request).ranks(0);
  EXPECT_EQ(std::tuple(late.late_ns(), late.doing(0).ns()),
            std::tuple(100'000'000'000'000, late.late_ns()));
}

struct Shape {
  int count = 400;
  double slowdown = 1;  // of the first name
  int slow_at_first = 0;
  int slow_one_in = 0;
};

// Five names, with log-normal noise of 15% and a few stray delays.
v1::ProfileResponse Measure(int seed, Shape shape, uint32_t warm_up = 0) {
  testing::HandmadeTrace trace;
  testing::HandmadeProcess& process = trace.AddProcess();
  testing::Dice dice(seed);
  std::lognormal_distribution<double> noise(0, 0.15);
  int64_t ns = 1;
  for (int i = 0; i < 5 * shape.count; ++i) {
    if (dice.OneIn(300)) testing::Must(process.EndBlock());
    const bool is_slow =
        i / 5 < shape.slow_at_first || (shape.slow_one_in != 0 && i % (5 * shape.slow_one_in) == 0);
    process.Begin(1, ns, "app", "s" + std::to_string(i % 5));
    process.End(
        1,
        ns += static_cast<int64_t>(1e5 * noise(dice.engine()) * (i % 5 == 0 ? shape.slowdown : 1) *
                                   (is_slow           ? 50
                                    : dice.OneIn(500) ? 5
                                                      : 1)),
        "app");
  }
  v1::ProfileRequest request;
  request.mutable_warm_up()->set_instances(warm_up);
  return Ask(Profile, trace.Open(), request);
}

Diffs Compare(const v1::ProfileResponse& base, const v1::ProfileResponse& changed) {
  Diffs diff;
  testing::Must(Diff(base, changed, {}, Into(diff)));
  return diff;
}

TEST(Diff, EqualRunsRaiseNoAlarmAndATenthSlowerDoes) {
  for (int seed = 0; seed < 60; seed += 2) {
    SCOPED_TRACE(seed);
    const v1::ProfileResponse base = Measure(seed, {});
    EXPECT_EQ(Compare(base, Measure(seed + 1, {})).verdict(), Diffs::SAME);
    const Diffs diff = Compare(base, Measure(seed + 1, {.slowdown = 1.1}));
    EXPECT_EQ(std::tuple(diff.verdict(), diff.rows(0).name(), diff.rows(1).verdict()),
              std::tuple(Diffs::SLOWER, "s0", Diffs::SAME));
    EXPECT_NEAR(diff.rows(0).change(), 0.1, diff.rows(0).noise());
  }
}

TEST(Diff, SeesATailGrowAndARunGetFaster) {
  const v1::ProfileResponse base = Measure(1, {.count = 5000});
  const v1::ProfileResponse tail = Measure(2, {.count = 5000, .slow_one_in = 100});
  EXPECT_EQ(Compare(base, tail).verdict(), Diffs::SLOWER);
  const Diffs faster = Compare(base, Measure(2, {.slowdown = 0.8}));
  EXPECT_EQ(std::tuple(faster.verdict(), faster.rows(0).verdict()),
            std::tuple(Diffs::SAME, Diffs::FASTER));
}

TEST(Diff, SkipsExactlyTheWarmUp) {
  const Diffs diff = Compare(Measure(1, {}, 100), Measure(2, {.slow_at_first = 100}, 100));
  EXPECT_EQ(std::tuple(diff.verdict(), diff.rows(0).changed().count()),
            std::tuple(Diffs::SAME, 300));
  EXPECT_LT(diff.rows(0).changed().mean_ns(), 1.1e5);
}

TEST(Diff, TooFewSamplesLeaveItOpen) {
  EXPECT_EQ(Compare(Measure(1, {.count = 3}), Measure(2, {.count = 3})).verdict(), Diffs::OPEN);
}

}  // namespace
}  // namespace tracer::query
