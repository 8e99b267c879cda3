// What is known of an enqueued command.
#ifndef CLIENT_ADAPTERS_OPENCL_COMMAND_H_
#define CLIENT_ADAPTERS_OPENCL_COMMAND_H_

#include <array>
#include <string>
#include <vector>

#include "client/adapters/opencl/queues.h"

namespace tracer::opencl {

// What the device is to do.
struct Work {
  const char* type;  // as PoCL names it
  tracer_work kind;
  size_t bytes;
  const void* object;  // the kernel, or the memory object, or the source of a copy
  const void* target;  // the second memory object of a copy
  const void* host;
  std::array<size_t, 3> global;
  std::array<size_t, 3> local;
};

struct Command {
  uint64_t id;
  Queue queue;
  Work work;
  // Around the enqueue call, in which the runtime reads the device's clock. Zeros if not taken.
  uint64_t before;
  uint64_t after;
  std::string kernel_name;
  std::vector<uint64_t> waits_for;
};

// 0 if the runtime has none.
inline cl_ulong Stamp(cl_event event, cl_profiling_info what) {
  cl_ulong ns = 0;
  next.clGetEventProfilingInfo(event, what, sizeof(ns), &ns, nullptr);
  return ns;
}

}  // namespace tracer::opencl

#endif  // CLIENT_ADAPTERS_OPENCL_COMMAND_H_
