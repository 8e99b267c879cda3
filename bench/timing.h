#ifndef BENCH_TIMING_H_
#define BENCH_TIMING_H_

#include <cstdio>
#include <ctime>

#include "tracer/inline_abi.h"

namespace tracer::bench {

inline double Seconds(clockid_t clock) {
  timespec now{};
  clock_gettime(clock, &now);
  return static_cast<double>(now.tv_sec) + static_cast<double>(now.tv_nsec) / 1e9;
}

// Takes 2 ms.
inline double NsPerTick() {
  const double start = Seconds(CLOCK_MONOTONIC);
  const uint64_t first = tracer_abi_ticks();
  double elapsed = 0;
  while (elapsed < 0.002) elapsed = Seconds(CLOCK_MONOTONIC) - start;
  return elapsed * 1e9 / static_cast<double>(tracer_abi_ticks() - first);
}

// Repeats `round` for that long, and prints the events, the time and the CPU time as JSON.
template <typename Round>
void TimeRounds(double seconds, long events_in_round, Round round) {
  const double start = Seconds(CLOCK_MONOTONIC);
  const double cpu_start = Seconds(CLOCK_PROCESS_CPUTIME_ID);
  long events = 0;
  for (; Seconds(CLOCK_MONOTONIC) - start < seconds; events += events_in_round) round();
  printf("{\"events\": %ld, \"wall\": %f, \"cpu\": %f}\n", events, Seconds(CLOCK_MONOTONIC) - start,
         Seconds(CLOCK_PROCESS_CPUTIME_ID) - cpu_start);
}

}  // namespace tracer::bench

#endif  // BENCH_TIMING_H_
