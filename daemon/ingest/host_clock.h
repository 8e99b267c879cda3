// The clock that clients stamp their records with.
#ifndef DAEMON_INGEST_HOST_CLOCK_H_
#define DAEMON_INGEST_HOST_CLOCK_H_

#include <cstdint>
#include <ctime>

#include "client/abi/policy.h"

namespace tracer::daemon {

int64_t ClockNs(clockid_t clock);

// Thread-safe.
class HostClock {
 public:
  // The counter if the kernel keeps its own time by it, which means that all processors agree.
  static abi::Clock Best();

  explicit HostClock(abi::Clock kind);

  abi::Clock kind() const { return kind_; }

  // No load that follows the call is made before the reading.
  uint64_t Now() const;

  // With 32 fractional bits. Measured since construction, so the first call may take 2 ms.
  uint64_t NsPerTick() const;

 private:
  struct Pair {
    uint64_t tick;
    int64_t ns;
  };

  Pair ReadPair() const;

  abi::Clock kind_;
  Pair first_;
};

}  // namespace tracer::daemon

#endif  // DAEMON_INGEST_HOST_CLOCK_H_
