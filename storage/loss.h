// Something that a trace does not hold, and why.
#ifndef STORAGE_LOSS_H_
#define STORAGE_LOSS_H_

#include <algorithm>
#include <cstdint>
#include <string>

#include "storage/bytes.h"

namespace tracer::storage {

struct Loss {
  enum Cause : uint8_t {
    // `records` is exact.
    kDropped = 1,  // by the program: a full ring, or a signal that interrupted a write
    kWriteFailed,  // by the daemon
    kEvicted,      // under the session's limits
    // Gaps, whose size is unknown.
    kDamaged,       // stored bytes that fail their checks or are missing
    kDaemonDown,    // programs that started meanwhile did not record
    kRingLost,      // a ring that ended, or has not come back, while no daemon held it
    kRingSetAside,  // a ring that was malformed or refused
  };

  Cause cause;
  uint64_t records;
  int64_t from_ns;
  int64_t to_ns;
  int32_t pid;           // 0 if it is not one process's
  std::string category;  // empty if it is not one category's
  std::string detail;

  bool is_gap() const { return cause >= kDamaged; }

  // Grows to cover a loss of the same cause.
  void Absorb(const Loss& other) {
    records += other.records;
    from_ns = std::min(from_ns, other.from_ns);
    to_ns = std::max(to_ns, other.to_ns);
    if (pid != other.pid) pid = 0;
    if (!other.detail.empty()) detail = other.detail;
  }

  void Fields(auto& io) { io(cause, records, Time(from_ns), Time(to_ns), pid, category, detail); }
};

}  // namespace tracer::storage

#endif  // STORAGE_LOSS_H_
