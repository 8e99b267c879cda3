// The devices of one process, and their events in the block being made.
#ifndef DAEMON_CORRELATE_DEVICES_H_
#define DAEMON_CORRELATE_DEVICES_H_

#include <vector>

#include "daemon/correlate/device_clock.h"
#include "daemon/correlate/draft.h"
#include "daemon/ingest/ring.h"

namespace tracer::daemon {

// Lasts for one block. Not thread-safe.
class Devices {
 public:
  struct State {
    struct Clock {
      uint32_t id;  // in the ring's name table
      DeviceClock clock;

      void Fields(auto& io) { io(id, clock); }
    };
    std::vector<Clock> clocks;  // least recently used first

    void Fields(auto& io) { io(clocks); }
  };

  Devices(const Ring& ring, Draft& draft) : ring_(ring), draft_(draft) {}

  void Restore(const State& state) { state_ = state; }

  static constexpr uint32_t kNone = ~0U;

  // The device's index in the draft, or kNone if `id` describes no device.
  uint32_t Find(uint32_t id) {
    return last_found_ < in_use_.size() && in_use_[last_found_].id == id ? last_found_
                                                                         : last_found_ = LookUp(id);
  }

  void AddSample(uint32_t device, const ClockSample& sample) {
    in_use_[device].samples.push_back(sample);
  }

  // Maps the clocks. Call once the draft's device events have their launches.
  State Finish();

 private:
  struct InUse {
    uint32_t id;
    abi::DeviceEntry entry;
    std::vector<ClockSample> samples;
    std::vector<storage::DeviceEvent*> events;
  };

  uint32_t LookUp(uint32_t id);

  const Ring& ring_;
  Draft& draft_;
  State state_;
  std::vector<InUse> in_use_;
  absl::flat_hash_map<uint32_t, uint32_t> index_by_id_;
  uint32_t last_found_ = kNone;
};

}  // namespace tracer::daemon

#endif  // DAEMON_CORRELATE_DEVICES_H_
