#include "daemon/ingest/host_clock.h"

#include <atomic>
#include <chrono>
#include <thread>

#include "base/files.h"
#include "tracer/inline_abi.h"

namespace tracer::daemon {
namespace {

// A pair is good to about 10 ns, so this gives the rate to 5 parts in a million.
constexpr int64_t kShortestBaselineNs = 2'000'000;

}  // namespace

int64_t ClockNs(clockid_t clock) {
  timespec now{};
  clock_gettime(clock, &now);
  return now.tv_sec * 1'000'000'000 + now.tv_nsec;
}

abi::Clock HostClock::Best() {
  return KernelClockSource() == TRACER_ABI_CLOCKSOURCE ? abi::Clock::kCounter
                                                       : abi::Clock::kMonotonic;
}

HostClock::HostClock(abi::Clock kind) : kind_(kind), first_(ReadPair()) {}

uint64_t HostClock::Now() const {
  const uint64_t now =
      kind_ == abi::Clock::kCounter ? tracer_abi_ticks() : ClockNs(CLOCK_MONOTONIC_RAW);
  std::atomic_thread_fence(std::memory_order_seq_cst);
  return now;
}

HostClock::Pair HostClock::ReadPair() const {
  Pair best{};
  uint64_t narrowest = UINT64_MAX;
  for (int i = 0; i < 32; ++i) {
    const uint64_t before = Now();
    const int64_t ns = ClockNs(CLOCK_MONOTONIC_RAW);
    if (const uint64_t width = Now() - before; width < narrowest) {
      narrowest = width;
      best = {before + width / 2, ns};
    }
  }
  return best;
}

uint64_t HostClock::NsPerTick() const {
  if (kind_ == abi::Clock::kMonotonic) return uint64_t{1} << 32;
  std::this_thread::sleep_for(
      std::chrono::nanoseconds(first_.ns + kShortestBaselineNs - ClockNs(CLOCK_MONOTONIC_RAW)));
  const Pair last = ReadPair();
  return static_cast<uint64_t>((static_cast<__int128>(last.ns - first_.ns) << 32) /
                               (last.tick - first_.tick));
}

}  // namespace tracer::daemon
