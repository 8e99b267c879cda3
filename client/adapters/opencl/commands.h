// Follows enqueued commands to their completion. Thread-safe.
#ifndef CLIENT_ADAPTERS_OPENCL_COMMANDS_H_
#define CLIENT_ADAPTERS_OPENCL_COMMANDS_H_

#include <string>

#include "client/adapters/opencl/queues.h"

namespace tracer::opencl {

// What the device is to do.
struct Work {
  std::string name;
  tracer_work kind;
  size_t bytes;  // 0 if it moves none
};

struct Command {
  Work work;
  uint64_t id;
  Queue queue;
  // Around the enqueue call, in which the runtime reads the device's clock.
  uint64_t before;
  uint64_t after;
};

// Takes one reference to `event`, and records the command when it has finished or failed.
void Follow(cl_event event, Command command);

}  // namespace tracer::opencl

#endif  // CLIENT_ADAPTERS_OPENCL_COMMANDS_H_
