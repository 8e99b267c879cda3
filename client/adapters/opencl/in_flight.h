// Follows enqueued commands, and hands each change of status to the tracers once. Thread-safe.
#ifndef CLIENT_ADAPTERS_OPENCL_IN_FLIGHT_H_
#define CLIENT_ADAPTERS_OPENCL_IN_FLIGHT_H_

#include "client/adapters/opencl/command.h"

namespace tracer::opencl {

// Takes one reference to `event`.
void Follow(cl_event event, Command command);

// A runtime may call back only after clFinish() has returned, or never if a dependency failed.
// This looks at up to `most` of the oldest commands itself.
void ReportEnded(size_t most);

}  // namespace tracer::opencl

#endif  // CLIENT_ADAPTERS_OPENCL_IN_FLIGHT_H_
