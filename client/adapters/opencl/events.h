// The launch ids of the events that the program holds, for wait lists. Thread-safe.
#ifndef CLIENT_ADAPTERS_OPENCL_EVENTS_H_
#define CLIENT_ADAPTERS_OPENCL_EVENTS_H_

#include <span>
#include <vector>

#include "client/adapters/opencl/runtime.h"

namespace tracer::opencl {

uint64_t NewLaunchId();

// Until the program releases it.
void RememberEvent(cl_event event, uint64_t id);

// Leaves out those from before the session.
std::vector<uint64_t> LaunchIds(std::span<const cl_event> events);

void HookEvents(cl_icd_dispatch& table);

}  // namespace tracer::opencl

#endif  // CLIENT_ADAPTERS_OPENCL_EVENTS_H_
