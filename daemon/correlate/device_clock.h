// Maps one device's clock to the session's time, a block at a time.
#ifndef DAEMON_CORRELATE_DEVICE_CLOCK_H_
#define DAEMON_CORRELATE_DEVICE_CLOCK_H_

#include <span>
#include <vector>

#include "client/abi/records.h"
#include "daemon/correlate/clock_fit.h"
#include "storage/block.h"

namespace tracer::daemon {

struct ClockSample {
  int64_t before_ns;
  uint64_t tick;
  int64_t after_ns;
};

// A plain value, carried from block to block.
class DeviceClock {
 public:
  // Sets the line of `device` from the samples, the events' launch and report times, and what
  // earlier blocks showed. Unwraps the events' ticks and flags those that cannot be true.
  void Map(const abi::DeviceEntry& entry, std::span<const ClockSample> samples,
           std::span<storage::DeviceEvent* const> events, storage::Device& device);

  void Fields(auto& io) {
    io(has_origin_, origin_tick_, storage::Time(origin_ns_), slope_, history_);
  }

 private:
  // The tick with these low bits that came last before about `ns`.
  uint64_t Unwrap(uint64_t tick, int64_t ns) const;
  ClockBound Bound(uint64_t tick, int64_t ns) const;
  std::optional<ClockLine> Fit(const ClockBounds& bounds, double from_x, double to_x);
  void MoveOrigin(uint64_t tick, int64_t ns);

  // Bounds count from a recent point of the line, where doubles are exact.
  bool has_origin_ = false;
  uint64_t origin_tick_ = 0;
  int64_t origin_ns_ = 0;
  double slope_ = 0;
  ClockBounds history_;

  // From the entry.
  double nominal_ns_per_tick_ = 1;
  uint64_t mask_ = 0;
};

}  // namespace tracer::daemon

#endif  // DAEMON_CORRELATE_DEVICE_CLOCK_H_
