#include "client/adapters/atrace/handles.h"

#include <pthread.h>
#include <unistd.h>

#include <algorithm>
#include <atomic>
#include <bit>
#include <map>
#include <mutex>
#include <utility>

#include "client/adapters/atrace/biased_lock.h"
#include "client/adapters/atrace/saves.h"
#include "client/adapters/common/immortal.h"

namespace tracer::atrace {
namespace {

constexpr size_t kMostHandles = 100;
constexpr size_t kMostRingBytes = 128 << 10;

// How one buffer type's records go to tracerd.
struct Route {
  tracer_schema schema;
  std::string event_name;
};

struct Object {
  History history;
  Route routes[TRACE_STRUCT_ENTRY_MAX_NUM + 1];  // the last is for any higher type
};

// A handle is a serial number times kMostHandles, plus its place. So no handle is ever used twice.
struct alignas(64) Place {
  BiasedLock lock;
  std::atomic<TraHandle> handle;
  Object* object;
};
Place places[kMostHandles];

struct Registry {
  std::mutex mutex;  // for changes of `handle` and `object`, which take the place's lock too
  TraHandle handles_ever = 0;
  std::map<std::pair<TracerType, std::string>, History> destroyed;  // to be saved at exit
};

// Set while this thread holds a place's lock, which a signal handler must then not wait for.
[[gnu::tls_model("initial-exec")]] thread_local volatile bool holds_a_place = false;

class Holding {
 public:
  explicit Holding(Place& place) : place_(place) {
    holds_a_place = true;
    by_bias_ = place_.lock.Lock();
  }
  Holding(const Holding&) = delete;
  ~Holding() {
    place_.lock.Unlock(by_bias_);
    holds_a_place = false;
  }

 private:
  Place& place_;
  bool by_bias_;
};

Place& PlaceOf(TraHandle handle) { return places[static_cast<uintptr_t>(handle) % kMostHandles]; }

void SetRoutes(Object& object) {
  const History& history = object.history;
  const tracer_category category = tracer_category_register("atrace");
  const auto bytes = static_cast<uint16_t>(history.payload_bytes);
  const Field whole =
      history.structs.empty()
          ? Field{"text", TRACE_STRUCT_ARRAY_TYPE_CHAR, 0, bytes}
          : Field{"bytes", TRACE_STRUCT_ARRAY_TYPE_UINT8, TRACE_STRUCT_SHOW_MODE_HEX, bytes};
  std::ranges::fill(object.routes, Route{SchemaOf(category, {whole}), history.name});
  for (const Struct& described : history.structs) {
    object.routes[described.buffer_type] = {SchemaOf(category, described.fields),
                                            history.name + "." + described.name};
  }
}

std::vector<History> CopyAll(auto wanted) {
  std::vector<History> histories;
  for (const Place& place : places) {
    std::optional<History> history = CopyHistory(place.handle);
    if (history && wanted(*history)) histories.push_back(*std::move(history));
  }
  return histories;
}

[[gnu::constructor]] void OnLoad() {
  BiasedLock::AllowBias();
  StartSaves();
  pthread_atfork([] { adapters::The<Registry>().mutex.lock(); },
                 [] { adapters::The<Registry>().mutex.unlock(); },
                 [] {
                   adapters::The<Registry>().mutex.unlock();
                   for (Place& place : places) place.lock.Reset();
                   StartSaves();
                 });
}

// After the program's own exit handlers and static destructors.
[[gnu::destructor]] void OnExit() {
  if (holds_a_place) return;  // exit() from a signal handler
  WaitForSaves();
  Registry& registry = adapters::The<Registry>();
  const std::lock_guard lock(registry.mutex);
  for (History& live : CopyAll([](const History& history) { return history.save_at_exit; })) {
    registry.destroyed[{live.type, live.name}] = std::move(live);
  }
  std::vector<History> histories;
  for (auto& [key, history] : registry.destroyed) histories.push_back(std::move(history));
  Save(histories, /*at_exit=*/true);
}

}  // namespace

bool IsLive(TraHandle handle) {
  return handle > 0 && PlaceOf(handle).handle.load(std::memory_order_relaxed) == handle;
}

std::optional<History> CopyHistory(TraHandle handle) {
  if (holds_a_place) return std::nullopt;
  const Holding holding(PlaceOf(handle));
  return IsLive(handle) ? std::optional(PlaceOf(handle).object->history) : std::nullopt;
}

}  // namespace tracer::atrace

using namespace tracer::atrace;  // NOLINT(google-build-using-namespace): C functions are global
using tracer::adapters::The;

TraHandle AtraceCreateWithAttr(TracerType tracerType, const char* objName, const TraceAttr* attr) {
  if (static_cast<unsigned>(tracerType) >= TRACER_TYPE_MAX || !IsName(objName) || attr == nullptr)
    return TRACE_INVALID_HANDLE;
  const uint32_t count = std::bit_ceil(attr->msgNum == 0 ? DEFAULT_ATRACE_MSG_NUM : attr->msgNum);
  const uint32_t size = attr->msgSize == 0 ? DEFAULT_ATRACE_MSG_SIZE : attr->msgSize;
  const size_t bytes = count * (sizeof(SlotHead) + size);
  if (count > DEFAULT_ATRACE_MSG_NUM || size < 64 || size > 1024 || bytes > kMostRingBytes)
    return TRACE_INVALID_HANDLE;

  Registry& registry = The<Registry>();
  const std::lock_guard lock(registry.mutex);
  Place* place = std::ranges::find(places, nullptr, &Place::object);
  auto structs = place == std::end(places) ? std::nullopt : TakeStructs(*attr);
  if (!structs) return TRACE_INVALID_HANDLE;
  auto* object = new Object{{tracerType, objName, *std::move(structs), attr->exitSave, getpid(),
                             Moment::Now(), count, size, 0, std::vector<char>(bytes)}};
  SetRoutes(*object);
  const Holding holding(*place);
  place->object = object;
  return place->handle = ++registry.handles_ever * TraHandle{kMostHandles} + (place - places);
}

TraHandle AtraceCreate(TracerType tracerType, const char* objName) {
  const TraceAttr defaults{};
  return AtraceCreateWithAttr(tracerType, objName, &defaults);
}

TraHandle AtraceGetHandle(TracerType tracerType, const char* objName) {
  const std::lock_guard lock(The<Registry>().mutex);
  for (const Place& place : places) {
    if (IsName(objName) && place.object != nullptr && place.object->history.type == tracerType &&
        place.object->history.name == objName)
      return place.handle;
  }
  return TRACE_INVALID_HANDLE;
}

void AtraceDestroy(TraHandle handle) {
  Registry& registry = The<Registry>();
  const std::lock_guard lock(registry.mutex);
  if (!IsLive(handle)) return;
  Place& place = PlaceOf(handle);
  const Holding holding(place);
  History& history = place.object->history;
  if (history.save_at_exit) registry.destroyed[{history.type, history.name}] = std::move(history);
  place.handle = 0;
  delete std::exchange(place.object, nullptr);
}

TraStatus AtraceSubmitByType(TraHandle handle, uint8_t bufferType, const void* buffer,
                             uint32_t bufSize) {
  if (holds_a_place) return TRACE_FAILURE;
  Place& place = PlaceOf(handle);
  const Holding holding(place);
  if (!IsLive(handle)) return TRACE_FAILURE;
  if (buffer == nullptr || bufSize == 0) return TRACE_INVALID_PARAM;
  History& history = place.object->history;
  const Route& route =
      place.object->routes[std::min<unsigned>(bufferType, TRACE_STRUCT_ENTRY_MAX_NUM)];
  SlotHead head{0, std::min(bufSize, history.payload_bytes), false, bufferType};
  head.tick = tracer_blob(route.schema, route.event_name.c_str(), buffer, head.length);
  if (head.tick == 0) head.tick = tracer_read_counter();
  char* slot = &history.slots[history.SlotAt(history.submitted++)];
  memcpy(slot, &head, sizeof(head));
  memcpy(slot + sizeof(head), buffer, head.length);
  return TRACE_SUCCESS;
}

TraStatus AtraceSubmit(TraHandle handle, const void* buffer, uint32_t bufSize) {
  return AtraceSubmitByType(handle, 0, buffer, bufSize);
}

TraStatus AtraceSave(TracerType tracerType, bool syncFlag) {
  if (static_cast<unsigned>(tracerType) >= TRACER_TYPE_MAX) return TRACE_INVALID_PARAM;
  if (holds_a_place) return TRACE_FAILURE;
  std::vector<History> histories =
      CopyAll([tracerType](const History& history) { return history.type == tracerType; });
  if (syncFlag) return Save(histories);
  SaveLater(std::move(histories));
  return TRACE_SUCCESS;
}

TraStatus AtraceSetGlobalAttr(const TraceGlobalAttr* attr) {
  return attr == nullptr ? TRACE_FAILURE : TRACE_SUCCESS;
}
TraStatus AtraceReportStart(int32_t /*devId*/) { return TRACE_UNSUPPORTED; }
void AtraceReportStop(int32_t /*devId*/) {}
TraStatus AtraceStackcoreParse(const char* /*filePath*/, uint32_t /*len*/) {
  return TRACE_UNSUPPORTED;
}
