#include "client/adapters/opencl/in_flight.h"

#include <list>
#include <mutex>

#include "client/adapters/common/background.h"
#include "client/adapters/common/spin_lock.h"
#include "client/adapters/opencl/tracers.h"

namespace tracer::opencl {
namespace {

struct Followed {
  cl_event event;
  Command command;
  adapters::SpinLock mutex;  // keeps the statuses in order
  int status;                // the last that the tracers have seen
  // Guarded by the InFlight's mutex.
  int holders;  // callbacks to come, and calls under way
  std::list<Followed>* list;
  std::list<Followed>::iterator place;
};

void ReportAtExit() { ReportEnded(SIZE_MAX); }

// Its mutex is never held across a call of the runtime, which calls back under locks of its own.
struct InFlight {
  // After the runtime has started, so that this runs before the runtime's own handlers.
  InFlight() { adapters::AtExitOfThisProcess<ReportAtExit>(); }

  void Move(Followed& followed, std::list<Followed>& to) {
    to.splice(to.end(), *std::exchange(followed.list, &to), followed.place);
  }

  adapters::SpinLock mutex;
  std::list<Followed> running;
  std::list<Followed> ended;  // with a callback still to come
  std::list<Followed> spare;  // so that a steady stream allocates nothing
};

cl_int StatusOf(cl_event event) {
  cl_int status = CL_QUEUED;
  next.clGetEventInfo(event, CL_EVENT_COMMAND_EXECUTION_STATUS, sizeof(status), &status, nullptr);
  return status;
}

void AdvanceAndLetGo(Followed& followed, cl_int status) {
  {
    const std::lock_guard lock(followed.mutex);
    while (followed.status > CL_COMPLETE && followed.status > status) {
      const bool one_at_a_time = has_plugins && (status >= 0 || followed.status > CL_QUEUED);
      followed.status = one_at_a_time ? followed.status - 1 : status;
      EventUpdated(followed.event, followed.status, &followed.command);
    }
  }
  InFlight& in_flight = adapters::The<InFlight>();
  cl_event event = followed.event;
  std::unique_lock lock(in_flight.mutex);
  if (--followed.holders != 0) {
    if (status <= CL_COMPLETE) in_flight.Move(followed, in_flight.ended);
    return;
  }
  in_flight.Move(followed, in_flight.spare);
  lock.unlock();
  next.clReleaseEvent(event);
}

void OnStatus(cl_event event, cl_int status, void* followed) {
  // Some runtimes say CL_COMPLETE to the callback of a command that failed. That has no stamps.
  if (status == CL_COMPLETE && Stamp(event, CL_PROFILING_COMMAND_END) == 0)
    status = StatusOf(event);
  AdvanceAndLetGo(*static_cast<Followed*>(followed), status);
}

}  // namespace

void Follow(cl_event event, Command command) {
  InFlight& in_flight = adapters::The<InFlight>();
  const cl_int first = has_plugins ? CL_SUBMITTED : CL_COMPLETE;
  std::unique_lock lock(in_flight.mutex);
  if (in_flight.spare.empty()) {
    in_flight.spare.emplace_back().list = &in_flight.spare;
    in_flight.spare.back().place = in_flight.spare.begin();
  }
  Followed& followed = in_flight.spare.back();
  followed.event = event;
  followed.command = std::move(command);
  followed.status = CL_QUEUED + 1;
  followed.holders = has_plugins ? 4 : 1;
  in_flight.Move(followed, in_flight.running);
  lock.unlock();
  if (has_plugins) AdvanceAndLetGo(followed, CL_QUEUED);
  for (cl_int status = first; status >= CL_COMPLETE; --status) {
    // Before OpenCL 2.0, only CL_COMPLETE has a callback.
    if (next.clSetEventCallback(event, status, OnStatus, &followed) != CL_SUCCESS &&
        status != CL_COMPLETE) {
      AdvanceAndLetGo(followed, CL_QUEUED);
    }
  }
}

void ReportEnded(size_t most) {
  InFlight& in_flight = adapters::The<InFlight>();
  std::vector<Followed*> held;
  {
    const std::lock_guard lock(in_flight.mutex);
    for (Followed& followed : in_flight.running) {
      if (held.size() == most) break;
      ++followed.holders;
      held.push_back(&followed);
    }
  }
  for (Followed* followed : held) AdvanceAndLetGo(*followed, StatusOf(followed->event));
}

}  // namespace tracer::opencl
