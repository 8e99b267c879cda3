// One handle's latest records. A plain value, so a save works on a copy.
#ifndef CLIENT_ADAPTERS_ATRACE_HISTORY_H_
#define CLIENT_ADAPTERS_ATRACE_HISTORY_H_

#include <chrono>

#include "client/adapters/atrace/structs.h"

namespace tracer::atrace {

// Starts each slot, in memory and in a .bin file.
struct SlotHead {
  uint64_t tick;
  uint32_t length;
  bool busy;
  uint8_t buffer_type;
  uint16_t reserved;
};
static_assert(sizeof(SlotHead) == 16);

// The processor's counter beside the system's clocks.
struct Moment {
  uint64_t tick;
  std::chrono::steady_clock::time_point steady;
  std::chrono::system_clock::time_point wall;

  static Moment Now() {
    return {tracer_read_counter(), std::chrono::steady_clock::now(),
            std::chrono::system_clock::now()};
  }
};

struct History {
  TracerType type;
  std::string name;
  std::vector<Struct> structs;
  bool save_at_exit;
  pid_t pid;
  Moment created;
  uint32_t slot_count;  // a power of two
  uint32_t payload_bytes;
  uint64_t submitted;
  std::vector<char> slots;

  size_t SlotAt(uint64_t number) const {
    return (number & (slot_count - 1)) * (sizeof(SlotHead) + payload_bytes);
  }
};

}  // namespace tracer::atrace

#endif  // CLIENT_ADAPTERS_ATRACE_HISTORY_H_
