// What the daemon tells clients without a round trip: which categories to record, on which clock.
#ifndef CLIENT_ABI_POLICY_H_
#define CLIENT_ABI_POLICY_H_

#include <cstdint>
#include <string_view>

namespace tracer::abi {

enum class Clock : uint32_t {
  kUnset = 0,
  kCounter = 1,    // tracer_abi_ticks()
  kMonotonic = 2,  // CLOCK_MONOTONIC_RAW, in nanoseconds, outside any time namespace
};

// FNV-1a. It is part of the ABI, and the client may use nothing but libc.
constexpr uint64_t HashCategory(std::string_view category) {
  uint64_t hash = 0xcbf29ce484222325;
  for (const char c : category) hash = (hash ^ static_cast<uint8_t>(c)) * 0x100000001b3;
  return hash;
}

struct Policy {
  static constexpr uint32_t kMaxExceptions = 256;

  uint32_t on_by_default;
  uint32_t exception_count;
  uint64_t exceptions[kMaxExceptions];  // HashCategory() of those that differ from the default

  bool Records(uint64_t category_hash) const {
    for (uint32_t i = 0; i < exception_count && i < kMaxExceptions; ++i) {
      if (exceptions[i] == category_hash) return on_by_default == 0;
    }
    return on_by_default != 0;
  }
};

// The file kNoticeFile in the runtime directory. It lets a new process record its first event
// without waiting for the daemon. Replaced by rename, never changed in place.
struct Notice {
  uint64_t instance;  // random for each start of a daemon
  Clock clock;
  uint32_t reserved;
  Policy policy;  // the union over all sessions, whichever processes they select
};

}  // namespace tracer::abi

#endif  // CLIENT_ABI_POLICY_H_
