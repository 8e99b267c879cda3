// Turns profiling on in every command queue, since a session may start at any time, and hides
// that from programs that did not ask for it. Thread-safe.
#ifndef CLIENT_ADAPTERS_OPENCL_QUEUES_H_
#define CLIENT_ADAPTERS_OPENCL_QUEUES_H_

#include "client/adapters/opencl/runtime.h"

namespace tracer::opencl {

struct Queue {
  tracer_device device;
  uint32_t device_index;
  uint32_t number;  // from 1, in order of creation
};

// Zeros for a queue that was made behind the layer's back.
Queue FindQueue(cl_command_queue queue);

cl_command_queue QueueOf(cl_event event);

void HookQueues(cl_icd_dispatch& table);

}  // namespace tracer::opencl

#endif  // CLIENT_ADAPTERS_OPENCL_QUEUES_H_
