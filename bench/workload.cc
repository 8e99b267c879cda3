// Usage: workload clock|tight|bursts|varied SECONDS [SEED], which prints what it did as JSON; or
// workload job EVENTS SEED.
#include <unistd.h>

#include <cstdint>
#include <cstdlib>
#include <random>
#include <string_view>

#include "bench/probes.h"
#include "bench/timing.h"
#include "tracer/inline_abi.h"

namespace {

constexpr int kEventsPerRound = 100'000;
constexpr int kDeepest = 16;

[[gnu::noinline]] void ClockRound() {
  for (int i = 0; i < kEventsPerRound; ++i) asm volatile("" : : "r"(tracer_abi_ticks()));
}

[[gnu::noinline]] void TightRound(int events = kEventsPerRound) {
  for (int i = 0; i < events; i += 2) {
    BEGIN();
    END();
  }
}

#define CASE(high, low)     \
  case (high)*8 + (low):    \
    BEGIN_NAMED(high, low); \
    break;
#define CASES(high) \
  CASE(high, 0)     \
  CASE(high, 1) CASE(high, 2) CASE(high, 3) CASE(high, 4) CASE(high, 5) CASE(high, 6) CASE(high, 7)

// 64 names, random nesting, and 0 to 500 ns of work between events.
[[gnu::noinline]] void VariedRound(std::mt19937_64& random, uint64_t ticks_in_500ns,
                                   int events = kEventsPerRound) {
  int depth = 0;
  for (int left = events; left > 0; --left) {
    const uint64_t bits = random();
    for (const uint64_t until = tracer_abi_ticks() + (bits >> 8) % ticks_in_500ns;
         tracer_abi_ticks() < until;) {
    }
    if (depth == left || depth == kDeepest || (depth > 0 && (bits & 64) != 0)) {
      END();
      --depth;
      continue;
    }
    switch (bits & 63) { CASES(0) CASES(1) CASES(2) CASES(3) CASES(4) CASES(5) CASES(6) CASES(7) }
    ++depth;
  }
}

#ifdef WITH_TRACER
// Varied events, with a kernel after each hundred.
void Job(std::mt19937_64& random, uint64_t ticks_in_500ns, uint64_t events) {
  const tracer_category runtime = tracer_category_register("toy");
  const tracer_device_info info{"toy"};
  const tracer_device device = tracer_device_register(runtime, &info);
  const auto now = [] {
    return static_cast<uint64_t>(tracer::bench::Seconds(CLOCK_MONOTONIC) * 1e9);
  };
  for (uint64_t id = 1; id <= events / 100; ++id) {
    VariedRound(random, ticks_in_500ns, 48);
    tracer_launch_begin(runtime, "launch", id, nullptr, 0);
    tracer_end(runtime, nullptr, 0);
    tracer_completion done{.name = "kernel", .launch_id = id, .start = now()};
    VariedRound(random, ticks_in_500ns, 50);
    done.end = now();
    tracer_complete(device, &done);
  }
}
#endif

}  // namespace

int main(int argc, char** argv) {
  if (argc < 3) return 2;
  const std::string_view shape = argv[1];
  const double seconds = strtod(argv[2], nullptr);
  std::mt19937_64 random(argc > 3 ? strtoull(argv[3], nullptr, 10) : 0);
  const uint64_t ticks_in_500ns = 500 / tracer::bench::NsPerTick();
#ifdef WITH_TRACER
  if (shape == "job") {
    Job(random, ticks_in_500ns, strtoull(argv[2], nullptr, 10));
    return 0;
  }
#endif
  tracer::bench::TimeRounds(seconds, kEventsPerRound, [&] {
    if (shape == "clock") ClockRound();
    if (shape == "tight") TightRound();
    for (int burst = 0; shape == "bursts" && burst < 10; ++burst) {
      TightRound(kEventsPerRound / 10);
      usleep(1000);
    }
    if (shape == "varied") VariedRound(random, ticks_in_500ns);
  });
  return 0;
}
