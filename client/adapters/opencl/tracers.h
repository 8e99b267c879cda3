// The tracers that TRACER_OPENCL_TRACERS picks, and the one entry that feeds them.
#ifndef CLIENT_ADAPTERS_OPENCL_TRACERS_H_
#define CLIENT_ADAPTERS_OPENCL_TRACERS_H_

#include "client/adapters/opencl/command.h"
#include "tracer/opencl_tracer.h"

namespace tracer::opencl {

// These are set by InitTracers(). Without the collector, `category` stays 0 and records nothing.
inline bool has_other_tracers = false;
inline bool has_plugins = false;  // ours need only the last status

void InitTracers();

// `command` is null for a user event.
void EventUpdated(cl_event event, int status, const Command* command);

// That command, within event_updated().
const Command* UpdatedCommand();

extern const tracer_opencl_tracer kCollector;
extern const tracer_opencl_tracer kTextTracer;

}  // namespace tracer::opencl

#endif  // CLIENT_ADAPTERS_OPENCL_TRACERS_H_
