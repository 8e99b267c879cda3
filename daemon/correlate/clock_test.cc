// Simulated device clocks, against their known truth.
#include <gtest/gtest.h>

#include <random>

#include "tests/support/random_trace.h"

namespace tracer::daemon {
namespace {

using testing::Must;

struct Simulation {
  double ppm;
  abi::DeviceEntry clock;
  bool samples;
  int64_t delay_ns;  // at most, from a launch to its start, and from an end to its report
  int64_t step_at_ns = INT64_MAX;

  uint64_t Tick(int64_t ns) const {
    const double rate =
        clock.ticks_per_second == 0 ? 1 : static_cast<double>(clock.ticks_per_second) / 1e9;
    const uint64_t tick = (ns < step_at_ns ? 987'654'321'000 : 5000) +
                          static_cast<uint64_t>(static_cast<double>(ns) * (1 + ppm / 1e6) * rate);
    return clock.valid_bits == 0 ? tick : tick % (uint64_t{1} << clock.valid_bits);
  }
};

struct Outcome {
  int64_t worst_ns = 0;
  v1::Info::Device device;
};

// Twenty seconds, with a kernel every 10 ms, a sample every second and a block every 0.8 s.
Outcome Simulate(const Simulation& simulation, int seed) {
  testing::HandmadeTrace trace;
  testing::HandmadeProcess& process = trace.AddProcess();
  testing::Dice dice(seed);
  for (uint64_t i = 0; i < 2000; ++i) {
    const auto ns = static_cast<int64_t>(1 + i) * 10'000'000;
    if (i % 80 == 79) Must(process.EndBlock());
    if (simulation.samples && i % 100 == 0) {
      const auto before = static_cast<uint64_t>(ns - 5000 - dice.Below(1000));
      process.Sample({before, simulation.Tick(ns - 5000), before + 1000}, simulation.clock);
    }
    const int64_t start_ns = ns + dice.Below(simulation.delay_ns);
    process.Launch(1, ns, i);
    process.Complete(
        start_ns + 100'000 + dice.Below(simulation.delay_ns), "kernel",
        {.id = i, .start = simulation.Tick(start_ns), .end = simulation.Tick(start_ns + 100'000)},
        {{"truth", start_ns}}, simulation.clock);
  }
  const storage::Source source = trace.Open();
  Outcome outcome{0, Must(query::Info(source, {}, testing::IgnoreProgress)).devices(0)};
  const v1::QueryResponse answer = testing::Ask(query::Query, source);
  for (const v1::Event& event : answer.events()) {
    if (event.kind() != v1::Event::DEVICE || event.impossible()) continue;
    outcome.worst_ns =
        std::max(outcome.worst_ns, std::abs(event.ts_ns() - event.args(0).int_value()));
  }
  return outcome;
}

void ExpectWithin(int64_t ns, const Simulation& simulation) {
  for (int seed = 0; seed < 3; ++seed) {
    const Outcome outcome = Simulate(simulation, seed);
    EXPECT_LE(outcome.worst_ns, ns);
    EXPECT_LE(outcome.worst_ns, outcome.device.clock_error_ns());
    EXPECT_EQ(outcome.device.impossible(), 0U);
    EXPECT_NEAR(outcome.device.drift_ppm(), simulation.ppm, 2);
  }
}

TEST(ClockFitTest, TheErrorCoversEveryLineThatTheBoundsAllow) {
  constexpr double kDrift = 1e-4;
  std::mt19937 random(7);
  std::uniform_real_distribution<double> unit(0, 1);
  for (int round = 0; round < 2000; ++round) {
    // The true line touches two bounds, so it is at the edge of what they allow.
    ClockBounds bounds;
    for (int i = 0; i < 6; ++i) {
      bounds.lower.push_back({unit(random) * 1e9, i < 2 ? 0 : -unit(random) * 1e4});
      bounds.upper.push_back({unit(random) * 1e9, unit(random) * 1e4});
    }
    for (auto* side : {&bounds.lower, &bounds.upper}) {
      for (ClockBound& bound : *side) bound.y += kDrift * bound.x;
    }
    bounds.Reduce();
    const double x = unit(random) * 1e9;
    const ClockLine line = FitClock(bounds, x, x).value();
    ASSERT_LE(std::abs(line.At(x) - kDrift * x), line.error + 0.1) << round;
  }
}

TEST(Clock, ASampleASecondGivesTwoMicrosecondsAtAHundredPpm) {
  for (const double ppm : {-100, 0, 100}) ExpectWithin(2000, {ppm, {}, true, 1'000'000});
}

TEST(Clock, ACoarseClockThatWrapsEveryFewSecondsDoesAsWell) {
  ExpectWithin(2000, {100, {19'200'000, 26}, true, 1'000'000});
}

TEST(Clock, WithNoTimerLaunchesAndCompletionsBoundTheClock) {
  ExpectWithin(5000, {100, {}, false, 20'000});
}

TEST(Clock, AClockThatIsResetCostsAtMostOneBlocksEvents) {
  const Outcome outcome = Simulate({50, {}, true, 20'000, 9'995'000'000}, 0);
  EXPECT_LE(outcome.device.impossible(), 80U);
  EXPECT_LE(outcome.worst_ns, outcome.device.clock_error_ns());
}

}  // namespace
}  // namespace tracer::daemon
