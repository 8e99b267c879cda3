#include "client/adapters/opencl/commands.h"

#include <unistd.h>

#include <cstdlib>
#include <list>
#include <mutex>
#include <utility>

namespace tracer::opencl {
namespace {

// Host ticks: a fraction of a millisecond on any clock that tracer uses.
constexpr uint64_t kTicksBetweenSamples = 1 << 18;

struct Pending {
  cl_event event;
  Command command;
  bool recorded = false;
  std::list<Pending>::iterator place;
};

struct InFlight {
  InFlight();

  std::mutex mutex;
  std::list<Pending> commands;
  std::list<Pending> spare;  // so that a steady stream allocates nothing
  uint64_t last_sample = 0;
  const pid_t pid = getpid();
};

// Never destroyed: the runtime's threads may call back during exit.
InFlight& TheCommands() {
  static auto& in_flight = *new InFlight;
  return in_flight;
}

cl_int StatusOf(cl_event event) {
  cl_int status = CL_QUEUED;
  next.clGetEventInfo(event, CL_EVENT_COMMAND_EXECUTION_STATUS, sizeof(status), &status, nullptr);
  return status;
}

tracer_completion ReadCompletion(const Pending& pending) {
  const auto stamp = [&pending](cl_profiling_info what) {
    cl_ulong ns = 0;
    next.clGetEventProfilingInfo(pending.event, what, sizeof(ns), &ns, nullptr);
    return ns;
  };
  const Command& command = pending.command;
  return {command.work.name.c_str(), command.id, command.queue.number, command.work.kind,
          stamp(CL_PROFILING_COMMAND_START), stamp(CL_PROFILING_COMMAND_END),
          stamp(CL_PROFILING_COMMAND_QUEUED), stamp(CL_PROFILING_COMMAND_SUBMIT),
          // Not the callback's status, which some runtimes give as 0 for a failed command.
          StatusOf(pending.event)};
}

// Requires the lock.
void Record(InFlight& in_flight, Pending& pending, tracer_completion completion) {
  if (std::exchange(pending.recorded, true)) return;
  const Command& command = pending.command;
  if (completion.queued != 0 && command.after - in_flight.last_sample > kTicksBetweenSamples) {
    in_flight.last_sample = command.after;
    tracer_clock_sample(command.queue.device, command.before, completion.queued, command.after);
  }
  const tracer_arg bytes = TRACER_UINT("bytes", command.work.bytes);
  completion.args = &bytes;
  completion.arg_count = command.work.bytes != 0 ? 1 : 0;
  tracer_complete(command.queue.device, &completion);
}

void OnFinished(cl_event event, cl_int /*status*/, void* data) {
  auto& pending = *static_cast<Pending*>(data);
  const tracer_completion completion = ReadCompletion(pending);
  {
    InFlight& in_flight = TheCommands();
    const std::lock_guard lock(in_flight.mutex);
    Record(in_flight, pending, completion);
    in_flight.spare.splice(in_flight.spare.begin(), in_flight.commands, pending.place);
  }
  next.clReleaseEvent(event);
}

// A runtime may call back only after clFinish() has returned, or never if a dependency failed.
void RecordFinishedAtExit() {
  InFlight& in_flight = TheCommands();
  if (in_flight.pid != getpid()) return;
  const std::lock_guard lock(in_flight.mutex);
  for (Pending& pending : in_flight.commands) {
    if (StatusOf(pending.event) <= CL_COMPLETE) Record(in_flight, pending, ReadCompletion(pending));
  }
}

// After the runtime has started, so that this runs before the runtime's own handlers.
InFlight::InFlight() { atexit(RecordFinishedAtExit); }

}  // namespace

void Follow(cl_event event, Command command) {
  InFlight& in_flight = TheCommands();
  Pending* pending = nullptr;
  {
    const std::lock_guard lock(in_flight.mutex);
    if (in_flight.spare.empty()) in_flight.spare.emplace_back();
    const auto place = in_flight.spare.begin();
    in_flight.commands.splice(in_flight.commands.end(), in_flight.spare, place);
    pending = &(*place = {event, std::move(command), false, place});
  }
  if (next.clSetEventCallback(event, CL_COMPLETE, OnFinished, pending) != CL_SUCCESS) {
    OnFinished(event, CL_COMPLETE, pending);
  }
}

}  // namespace tracer::opencl
