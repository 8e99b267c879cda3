#include "client/adapters/opencl/events.h"

#include <atomic>
#include <mutex>
#include <unordered_map>

#include "client/adapters/common/calls.h"
#include "client/adapters/common/immortal.h"
#include "client/adapters/opencl/in_flight.h"
#include "client/adapters/opencl/tracers.h"

namespace tracer::opencl {
namespace {

// Bounds the cost of a wait when other queues are long.
constexpr size_t kLookedAtAfterWait = 256;

struct Events {
  struct Entry {
    uint64_t id;
    int64_t references;
  };
  std::mutex mutex;
  std::unordered_map<cl_event, Entry> held;
};
std::atomic<bool> any_remembered = false;

void CountReference(cl_event event, int change) {
  if (!any_remembered) return;
  Events& events = adapters::The<Events>();
  const std::lock_guard lock(events.mutex);
  const auto found = events.held.find(event);
  if (found != events.held.end() && (found->second.references += change) == 0)
    events.held.erase(found);
}

cl_int Retain(cl_event event) {
  CountReference(event, 1);
  return next.clRetainEvent(event);
}

cl_int Release(cl_event event) {
  CountReference(event, -1);
  return next.clReleaseEvent(event);
}

// A user event is a launch that stays pending until its status is set.
cl_event CreateUserEvent(cl_context context, cl_int* error) {
  cl_event event = next.clCreateUserEvent(context, error);
  if (event == nullptr || !(has_other_tracers || tracer_enabled(category) != 0)) return event;
  const uint64_t id = NewLaunchId();
  tracer_launch_begin(category, "user event", id, nullptr, 0);
  tracer_end(category, nullptr, 0);
  RememberEvent(event, id);
  return event;
}

cl_int SetUserEventStatus(cl_event event, cl_int status) {
  const cl_int result = next.clSetUserEventStatus(event, status);
  if (result != CL_SUCCESS) return result;
  for (const uint64_t id : LaunchIds({&event, 1})) tracer_launch_cancel(category, id);
  EventUpdated(event, status, nullptr);
  if (status < 0) ReportEnded(SIZE_MAX);
  return result;
}

cl_int AfterWait(cl_int result) {
  if (!adapters::OwnCalls::UnderWay())
    ReportEnded(result == CL_SUCCESS ? kLookedAtAfterWait : SIZE_MAX);
  return result;
}

}  // namespace

uint64_t NewLaunchId() {
  constexpr uint64_t kBatch = 1024;  // so that threads seldom share a counter
  static std::atomic<uint64_t> taken = 0;
  [[gnu::tls_model("initial-exec")]] static thread_local uint64_t last = 0;
  if (last % kBatch == 0) last = taken.fetch_add(kBatch);
  return ++last;
}

void RememberEvent(cl_event event, uint64_t id) {
  Events& events = adapters::The<Events>();
  const std::lock_guard lock(events.mutex);
  events.held[event] = {id, 1};
  any_remembered.store(true, std::memory_order_relaxed);
}

std::vector<uint64_t> LaunchIds(std::span<const cl_event> list) {
  std::vector<uint64_t> ids;
  Events& events = adapters::The<Events>();
  const std::lock_guard lock(events.mutex);
  for (cl_event event : list) {
    if (const auto found = events.held.find(event); found != events.held.end())
      ids.push_back(found->second.id);
  }
  return ids;
}

void HookEvents(cl_icd_dispatch& table) {
  table.clRetainEvent = Retain;
  table.clReleaseEvent = Release;
  table.clCreateUserEvent = CreateUserEvent;
  table.clSetUserEventStatus = SetUserEventStatus;
  table.clFinish = [](cl_command_queue queue) { return AfterWait(next.clFinish(queue)); };
  table.clWaitForEvents = [](cl_uint count, const cl_event* list) {
    return AfterWait(next.clWaitForEvents(count, list));
  };
}

}  // namespace tracer::opencl
