// Named events, whose reports save the handles that are bound to them.
#include <algorithm>
#include <map>
#include <mutex>

#include "client/adapters/atrace/handles.h"
#include "client/adapters/atrace/saves.h"
#include "client/adapters/common/immortal.h"

namespace {

using tracer::adapters::The;
namespace atrace = tracer::atrace;

constexpr size_t kMostHandlesOfEvent = 5;
constexpr ptrdiff_t kMostEventsOfHandle = 64;

struct Event {
  std::string name;
  std::vector<TraHandle> bound;
  uint16_t most_reports;
  uint64_t reports;
};

struct Events {
  Event* Find(TraEventHandle handle) {
    const auto found = live.find(handle);
    if (found == live.end()) return nullptr;
    std::erase_if(found->second.bound, [](TraHandle bound) { return !atrace::IsLive(bound); });
    return &found->second;
  }

  TraEventHandle Named(const char* name) const {
    const auto found =
        std::ranges::find_if(live, [name](const auto& entry) { return entry.second.name == name; });
    return found == live.end() ? TraEventHandle{TRACE_INVALID_HANDLE} : found->first;
  }

  std::mutex mutex;
  // Far from the numbers of trace handles, so that neither is taken for the other.
  TraEventHandle last = TraEventHandle{1} << 48;
  std::map<TraEventHandle, Event> live = {{last, {"trace_inner_event"}}};
};

}  // namespace

TraEventHandle AtraceEventCreate(const char* eventName) {
  Events& events = The<Events>();
  const std::lock_guard lock(events.mutex);
  if (!atrace::IsName(eventName) || events.Named(eventName) > 0) return TRACE_INVALID_HANDLE;
  events.live[++events.last] = {eventName};
  return events.last;
}

TraEventHandle AtraceEventGetHandle(const char* eventName) {
  Events& events = The<Events>();
  const std::lock_guard lock(events.mutex);
  return atrace::IsName(eventName) ? events.Named(eventName) : TraEventHandle{TRACE_INVALID_HANDLE};
}

void AtraceEventDestroy(TraEventHandle eventHandle) {
  Events& events = The<Events>();
  const std::lock_guard lock(events.mutex);
  events.live.erase(eventHandle);
}

TraStatus AtraceEventBindTrace(TraEventHandle eventHandle, TraHandle handle) {
  Events& events = The<Events>();
  const std::lock_guard lock(events.mutex);
  Event* event = events.Find(eventHandle);
  if (event == nullptr || !atrace::IsLive(handle)) return TRACE_INVALID_PARAM;
  ptrdiff_t bindings = 0;
  for (const auto& [id, other] : events.live) bindings += std::ranges::count(other.bound, handle);
  if (event->bound.size() == kMostHandlesOfEvent || bindings == kMostEventsOfHandle)
    return TRACE_FAILURE;
  event->bound.push_back(handle);
  return TRACE_SUCCESS;
}

TraStatus AtraceEventSetAttr(TraEventHandle eventHandle, const TraceEventAttr* attr) {
  Events& events = The<Events>();
  const std::lock_guard lock(events.mutex);
  Event* event = events.Find(eventHandle);
  if (event == nullptr || attr == nullptr) return TRACE_INVALID_PARAM;
  event->most_reports = attr->limitedNum;
  return TRACE_SUCCESS;
}

TraStatus AtraceEventReportSync(TraEventHandle eventHandle) {
  Events& events = The<Events>();
  std::unique_lock lock(events.mutex);
  Event* event = events.Find(eventHandle);
  if (event == nullptr) return TRACE_FAILURE;
  if (event->most_reports != 0 && event->reports >= event->most_reports) return TRACE_SUCCESS;
  tracer_trigger(tracer_category_register("atrace"), event->name.c_str(), nullptr, 0);
  const std::vector<TraHandle> bound = event->bound;
  event->reports += bound.empty() ? 0 : 1;
  lock.unlock();
  TraStatus status = TRACE_SUCCESS;
  for (const TraHandle handle : bound) {
    if (auto history = atrace::CopyHistory(handle))
      status = std::min(status, atrace::Save({*std::move(history)}));
  }
  return status;
}

TraStatus AtraceEventReport(TraEventHandle eventHandle) {
  return AtraceEventReportSync(eventHandle);
}
