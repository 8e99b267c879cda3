// The sums behind one row of Stats().
#ifndef QUERY_TOTALS_H_
#define QUERY_TOTALS_H_

#include "query/events.h"
#include "query/histogram.h"

namespace tracer::query {

// Sums are wide, since many threads' spans together can outlast 292 years.
struct Totals {
  struct Instance {
    int64_t dur_ns;
    int64_t ts_ns;
    int32_t pid;
    int32_t tid;

    auto operator<=>(const Instance&) const = default;
  };

  // Of a finished one that lies within the window.
  void AddWhole(int64_t ns) {
    total_ns += ns;
    AddDuration(ns);
  }

  void Add(const storage::Window& window, const Event& event) {
    total_ns += window.Clip(event.end_ns()) - window.Clip(event.ts_ns);
    if (event.has(Event::kUnfinished)) {
      ++unfinished;
    } else {
      AddDuration(event.dur_ns);
    }
  }

  void AddDuration(int64_t ns) {
    ++count;
    whole_ns += ns;
    max_ns = std::max(max_ns, ns);
    durations.Add(ns);
  }

  // The launch delay and the bytes.
  void AddDeviceFacts(const Event& event);

  void Offer(const Instance& instance, size_t most) {
    if (slowest.size() < most || (most != 0 && instance > slowest.front())) Keep(instance, most);
  }
  void Keep(const Instance& instance, size_t most);

  void Merge(const Totals& other, size_t most_slowest);
  void Fill(v1::StatsRow& row, bool with_histogram) const;

  uint64_t count = 0;
  int64_t max_ns = 0;
  __int128 total_ns = 0;
  __int128 self_ns = 0;
  __int128 whole_ns = 0;
  Histogram durations;
  uint64_t unfinished = 0;
  std::vector<Instance> slowest;  // a heap, with the fastest of them first

  __int128 device_ns = 0;
  uint64_t launches = 0;
  double delay_ns = 0;
  int64_t max_delay_ns = 0;
  uint64_t bytes = 0;
  double transfer_ns = 0;
};

inline int64_t Narrow(__int128 ns) {
  return static_cast<int64_t>(std::clamp<__int128>(ns, 0, INT64_MAX));
}

}  // namespace tracer::query

#endif  // QUERY_TOTALS_H_
