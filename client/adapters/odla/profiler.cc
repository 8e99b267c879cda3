// ODLA's profiler. A device is only a key: each has a capture of the whole process.
#include <strings.h>
#include <sys/mman.h>
#include <sys/sendfile.h>

#include <cstdarg>
#include <map>
#include <memory>
#include <mutex>
#include <optional>
#include <utility>

#include "client/adapters/common/capture_file.h"
#include "client/adapters/common/immortal.h"
#include "client/adapters/common/settings.h"
#include "tracer/odla.h"

namespace {

using tracer::adapters::kAnswerTimeoutMs;
using tracer::adapters::The;

constexpr size_t kLeastSizeLimit = 256 << 10;
constexpr const char* kEndings[] = {"trace", "pftrace", "json", "json.gz",
                                    "csv"};  // by tracer_format

struct Items {
  std::string path;
  std::optional<tracer_format> format;
  std::string categories;
  size_t size_limit = 0;
  odla_device device = nullptr;
  uint64_t changed_as = 0;  // rises with each setting of what a start takes
};

struct Trace {
  Items items;
  std::optional<std::string> bytes;
};

struct Profile {
  ~Profile() { tracer_capture_close(&capture); }

  std::mutex mutex;
  tracer_capture capture{};
  bool running = false;
};

// Its mutex is never held while the daemon is waited for.
struct Registry {
  std::mutex mutex;
  uintptr_t serial = 0x0d1a'0000'0000;  // unlike any pointer that an unset variable may hold
  std::map<odla_device_trace, Trace> traces;
  std::map<odla_device, std::shared_ptr<Profile>> profiles;
};

thread_local char last_error[sizeof(tracer_capture::message)];

odla_status Fail(odla_status status, const char* why) {
  snprintf(last_error, sizeof(last_error), "%s", why);
  return status;
}

odla_status StatusOf(tracer_result result, const tracer_capture& capture, bool waited = true) {
  if (result == TRACER_OK || (result == TRACER_PENDING && !waited)) return ODLA_SUCCESS;
  return Fail(result == TRACER_PENDING   ? ODLA_TIMEOUT
              : result == TRACER_INVALID ? ODLA_INVALID_PARAM
                                         : ODLA_FAILURE,
              capture.message);
}

// Of a name that is an ending, or has one.
std::optional<tracer_format> FormatOf(const std::string& name) {
  for (size_t i = 0; i < std::size(kEndings); ++i) {
    const std::string dotted = "." + name;
    const std::string ending = std::string(".") + kEndings[i];
    if (dotted.size() >= ending.size() &&
        strcasecmp(&dotted[dotted.size() - ending.size()], ending.c_str()) == 0)
      return static_cast<tracer_format>(i);
  }
  return std::nullopt;
}

odla_status WithTrace(odla_device_trace handle, auto use) {
  Registry& registry = The<Registry>();
  const std::lock_guard lock(registry.mutex);
  const auto found = registry.traces.find(handle);
  return found == registry.traces.end() ? Fail(ODLA_INVALID_PARAM, "there is no such trace")
                                        : use(found->second);
}

odla_status WithProfile(odla_device device, bool create, auto use) {
  Registry& registry = The<Registry>();
  std::unique_lock registry_lock(registry.mutex);
  if (device == nullptr || (!create && !registry.profiles.contains(device)))
    return Fail(ODLA_INVALID_PARAM, "that device has not been profiled");
  const std::shared_ptr<Profile> profile =
      registry.profiles.try_emplace(device, std::make_shared<Profile>()).first->second;
  Items items;
  for (const auto& [handle, trace] : registry.traces) {
    if ((trace.items.device == nullptr || trace.items.device == device) &&
        trace.items.changed_as > items.changed_as)
      items = trace.items;
  }
  registry_lock.unlock();
  const std::lock_guard lock(profile->mutex);
  return use(*profile, items);
}

odla_status Start(odla_device device, bool wait) {
  return WithProfile(device, /*create=*/true, [wait](Profile& profile, const Items& items) {
    if (profile.running) return Fail(ODLA_INVALID_PARAM, "that device is being profiled already");
    tracer_capture_close(&profile.capture);
    const tracer_result result = tracer_capture_start(
        &profile.capture, items.categories.c_str(), items.size_limit, wait ? kAnswerTimeoutMs : 0);
    const odla_status status = StatusOf(result, profile.capture, wait);
    profile.running = status == ODLA_SUCCESS;
    if (!profile.running) tracer_capture_close(&profile.capture);
    return status;
  });
}

odla_status Stop(odla_device device, bool wait) {
  return WithProfile(device, /*create=*/false, [wait](Profile& profile, const Items& /*items*/) {
    if (!std::exchange(profile.running, false))
      return Fail(ODLA_INVALID_PARAM, "that device is not being profiled");
    return StatusOf(tracer_capture_stop(&profile.capture, wait ? kAnswerTimeoutMs : 0),
                    profile.capture, wait);
  });
}

odla_status Fetch(Profile& profile, const Items& items, std::string& bytes) {
  if (profile.running) return Fail(ODLA_INVALID_PARAM, "stop the device's profiler first");
  const std::unique_ptr<FILE, int (*)(FILE*)> memory(
      fdopen(memfd_create("odla-trace", MFD_CLOEXEC), "r"), fclose);
  if (memory == nullptr) return Fail(ODLA_MEM_ERROR, strerror(errno));
  const int fd = fileno(memory.get());
  const tracer_format format =
      items.format.value_or(FormatOf(items.path).value_or(TRACER_FORMAT_TRACE));
  const tracer_result result = tracer_capture_write(
      &profile.capture, fd, format, items.categories.c_str(), tracer::adapters::kWriteTimeoutMs);
  const odla_status status = StatusOf(result, profile.capture);
  if (result == TRACER_PENDING)
    tracer_capture_close(&profile.capture);  // it would go on writing to `fd`
  if (status != ODLA_SUCCESS) return status;
  bytes.resize(lseek(fd, 0, SEEK_END));
  rewind(memory.get());
  if (fread(bytes.data(), 1, bytes.size(), memory.get()) != bytes.size())
    return Fail(ODLA_MEM_ERROR, strerror(errno));
  std::filesystem::path path = items.path;
  const auto copy = [&](int out) {
    for (off_t done = 0; std::cmp_less(done, bytes.size());) {
      if (sendfile(out, fd, &done, bytes.size()) < 0) return TRACER_FAILED;
    }
    return TRACER_OK;
  };
  if (path.empty() || tracer::adapters::WriteWhole(path, /*overwrite=*/true, copy) == TRACER_OK)
    return ODLA_SUCCESS;
  return Fail(errno == ENOENT ? ODLA_FILE_NOT_EXIST : ODLA_FAILURE,
              (items.path + ": " + strerror(errno)).c_str());
}

odla_status SetItem(Items& items, odla_device_trace_item item, va_list value) {
  const auto text = [&] {
    const char* given = va_arg(value, const char*);
    return std::string(given == nullptr ? "" : given);
  };
  if (item == TRACER_ODLA_OUTPUT_PATH) {
    items.path = text();
  } else if (item == TRACER_ODLA_FORMAT) {
    const std::string name = tracer::adapters::Trimmed(text());
    if (!name.empty() && !FormatOf(name))
      return Fail(ODLA_INVALID_PARAM, "there is no such format");
    items.format = FormatOf(name);
  } else if (item == TRACER_ODLA_CATEGORIES) {
    items.categories = text();
    items.changed_as = ++The<Registry>().serial;
  } else if (item == TRACER_ODLA_SIZE_LIMIT) {
    const size_t limit = va_arg(value, size_t);
    if (limit != 0 && limit < kLeastSizeLimit)
      return Fail(ODLA_INVALID_PARAM, "the size limit must be at least 256 KiB");
    items.size_limit = limit;
    items.changed_as = ++The<Registry>().serial;
  } else if (item == TRACER_ODLA_DEVICE) {
    items.device = va_arg(value, odla_device);
  } else {
    return Fail(ODLA_INVALID_PARAM, "there is no such item");
  }
  return ODLA_SUCCESS;
}

}  // namespace

odla_status odla_CreateDeviceTrace(odla_device_trace* device_trace) {
  if (device_trace == nullptr) return Fail(ODLA_INVALID_PARAM, "there is no place for the trace");
  Registry& registry = The<Registry>();
  const std::lock_guard lock(registry.mutex);
  *device_trace =
      reinterpret_cast<odla_device_trace>(++registry.serial);  // NOLINT(performance-no-int-to-ptr)
  registry.traces[*device_trace];
  return ODLA_SUCCESS;
}

odla_status odla_SetDeviceTraceItem(odla_device_trace device_trace,
                                    odla_device_trace_item device_trace_item, ...) {
  va_list value;
  va_start(value, device_trace_item);
  const odla_status status = WithTrace(
      device_trace, [&](Trace& trace) { return SetItem(trace.items, device_trace_item, value); });
  va_end(value);
  return status;
}

odla_status odla_ReleaseDeviceTrace(odla_device_trace device_trace) {
  return WithTrace(device_trace, [device_trace](Trace& /*trace*/) {
    The<Registry>().traces.erase(device_trace);
    return ODLA_SUCCESS;
  });
}

odla_status odla_StartDeviceProfiler(odla_device device) { return Start(device, /*wait=*/true); }
odla_status odla_AsyncStartDeviceProfiler(odla_device device) {
  return Start(device, /*wait=*/false);
}
odla_status odla_StopDeviceProfiler(odla_device device) { return Stop(device, /*wait=*/true); }
odla_status odla_AsyncStopDeviceProfiler(odla_device device) {
  return Stop(device, /*wait=*/false);
}

odla_status odla_RetrieveDeviceTrace(odla_device device, odla_device_trace* device_trace) {
  if (device_trace == nullptr) return Fail(ODLA_INVALID_PARAM, "there is no place for the trace");
  Items items;
  const bool is_live = WithTrace(*device_trace, [&](const Trace& trace) {
                         items = trace.items;
                         return ODLA_SUCCESS;
                       }) == ODLA_SUCCESS;
  if (items.device != nullptr && items.device != device)
    return Fail(ODLA_INVALID_PARAM, "the trace is for another device");
  std::string bytes;
  const odla_status status = WithProfile(
      device, /*create=*/false,
      [&](Profile& profile, const Items& /*of a start*/) { return Fetch(profile, items, bytes); });
  if (status != ODLA_SUCCESS) return status;
  if (!is_live) odla_CreateDeviceTrace(device_trace);
  return WithTrace(*device_trace, [&](Trace& trace) {
    trace.bytes = std::move(bytes);
    return ODLA_SUCCESS;
  });
}

odla_status tracer_odla_read(odla_device_trace device_trace, const void** data, size_t* size) {
  return WithTrace(device_trace, [&](const Trace& trace) {
    if (data == nullptr || size == nullptr || !trace.bytes)
      return Fail(ODLA_INVALID_PARAM, "nothing has been retrieved, or there is no place for it");
    *data = trace.bytes->data();
    *size = trace.bytes->size();
    return ODLA_SUCCESS;
  });
}

const char* tracer_odla_error() { return last_error; }
