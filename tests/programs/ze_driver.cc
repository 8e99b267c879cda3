// A Level Zero driver with one make-believe device. Its clock has an offset, runs 100 ppm fast, and
// wraps every 1.75 s in kernels' stamps. Work runs at once, in the caller, for ZE_TEST_WORK_US.
#include <level_zero/ze_ddi.h>

#include <atomic>
#include <cstdlib>
#include <cstring>
#include <ctime>
#include <functional>
#include <vector>

namespace {

constexpr uint64_t kTicksPerSecond = 19'200'000;
constexpr uint32_t kKernelBits = 25;

// Raw, so that NTP does not bend the device's clock.
uint64_t HostNs() {
  timespec now{};
  clock_gettime(CLOCK_MONOTONIC_RAW, &now);
  return now.tv_sec * 1'000'000'000 + now.tv_nsec;
}
uint64_t Tick() {
  return 777'777 +
         static_cast<uint64_t>(static_cast<double>(HostNs()) * 1.0001e-9 * kTicksPerSecond);
}

struct Event {
  bool takes_stamps;
  std::atomic<bool> signalled;
  ze_kernel_timestamp_data_t stamps;
};

struct List {
  bool immediate;
  std::vector<std::function<void()>> commands;
};

template <typename Object>
Object& As(auto* handle) {
  return *reinterpret_cast<Object*>(handle);
}

template <typename Handle>
ze_result_t Give(Handle* out, void* object) {
  *out = static_cast<Handle>(object);
  return ZE_RESULT_SUCCESS;
}

ze_result_t Append(ze_command_list_handle_t handle, std::function<void()> command) {
  List& list = As<List>(handle);
  list.immediate ? command() : list.commands.push_back(std::move(command));
  return ZE_RESULT_SUCCESS;
}

ze_result_t AppendWork(ze_command_list_handle_t list, ze_event_handle_t signal) {
  static const uint64_t kWorkNs =
      getenv("ZE_TEST_WORK_US") == nullptr ? 0 : 1000 * atol(getenv("ZE_TEST_WORK_US"));
  return Append(list, [signal] {
    const uint64_t start = Tick();
    for (const uint64_t until = HostNs() + kWorkNs; HostNs() < until;) {
    }
    if (signal == nullptr) return;
    As<Event>(signal).stamps = {start % (1 << kKernelBits), Tick() % (1 << kKernelBits)};
    As<Event>(signal).signalled = true;
  });
}

ze_result_t Reset(ze_event_handle_t event) {
  As<Event>(event).signalled = false;
  return ZE_RESULT_SUCCESS;
}

ze_result_t Properties(ze_device_handle_t /*device*/, ze_device_properties_t* out) {
  const bool as_rate = out->stype == ZE_STRUCTURE_TYPE_DEVICE_PROPERTIES_1_2 &&
                       getenv("ZE_TEST_OLD_DRIVER") == nullptr;
  out->timerResolution = as_rate ? kTicksPerSecond : 1'000'000'000 / kTicksPerSecond;
  out->timestampValidBits = 36;
  out->kernelTimestampValidBits = kKernelBits;
  strcpy(out->name, "Test GPU");
  return ZE_RESULT_SUCCESS;
}

constexpr auto kSucceed = [](auto...) { return ZE_RESULT_SUCCESS; };
constexpr auto kStatus = [](ze_event_handle_t event, auto...) {
  return As<Event>(event).signalled ? ZE_RESULT_SUCCESS : ZE_RESULT_NOT_READY;
};
constexpr auto kGiveOne = [](uint32_t* count, auto* out) {
  static int the_one;
  *count = 1;
  return out == nullptr ? ZE_RESULT_SUCCESS : Give(out, &the_one);
};

void Fill(auto& /*table*/) {}
void Fill(ze_global_dditable_t& table) { table.pfnInit = kSucceed; }
void Fill(ze_driver_dditable_t& table) {
  table.pfnGet = kGiveOne;
  table.pfnGetProperties = kSucceed;
}
void Fill(ze_device_dditable_t& table) {
  table.pfnGet = [](auto, uint32_t* count, ze_device_handle_t* out) {
    return kGiveOne(count, out);
  };
  table.pfnGetProperties = Properties;
  table.pfnGetGlobalTimestamps = [](auto, uint64_t* host, uint64_t* tick) {
    *host = HostNs();
    *tick = Tick() % (uint64_t{1} << 36);
    return ZE_RESULT_SUCCESS;
  };
}
void Fill(ze_context_dditable_t& table) {
  table.pfnCreate = [](auto, auto, auto* out) { return Give(out, new int); };
  table.pfnDestroy = kSucceed;
}
void Fill(ze_command_queue_dditable_t& table) {
  table.pfnCreate = [](auto, auto, auto, auto* out) { return Give(out, new int); };
  table.pfnSynchronize = kSucceed;
  table.pfnExecuteCommandLists = [](auto, uint32_t count, ze_command_list_handle_t* lists, auto) {
    for (uint32_t i = 0; i < count; ++i) {
      for (const auto& command : As<List>(lists[i]).commands) command();
    }
    return ZE_RESULT_SUCCESS;
  };
}
void Fill(ze_command_list_dditable_t& table) {
  table.pfnCreate = [](auto, auto, auto, auto* out) { return Give(out, new List{false}); };
  table.pfnCreateImmediate = [](auto, auto, auto, auto* out) { return Give(out, new List{true}); };
  table.pfnClose = table.pfnDestroy = kSucceed;
  table.pfnAppendEventReset = [](auto list, auto event) {
    return Append(list, [event] { Reset(event); });
  };
  table.pfnAppendLaunchKernel = [](auto list, auto, auto groups, auto signal, auto...) {
    return groups->groupCountX == 0 ? ZE_RESULT_ERROR_INVALID_SIZE : AppendWork(list, signal);
  };
  table.pfnAppendMemoryCopy = [](auto list, auto, auto, auto, auto signal, auto...) {
    return AppendWork(list, signal);
  };
}
void Fill(ze_event_pool_dditable_t& table) {
  table.pfnCreate = [](auto, auto desc, auto, auto, auto* out) {
    return Give(out, new bool((desc->flags & ZE_EVENT_POOL_FLAG_KERNEL_TIMESTAMP) != 0));
  };
  table.pfnDestroy = kSucceed;
}
void Fill(ze_event_dditable_t& table) {
  table.pfnCreate = [](auto pool, auto, auto* out) { return Give(out, new Event{As<bool>(pool)}); };
  table.pfnDestroy = kSucceed;
  table.pfnHostReset = Reset;
  table.pfnQueryStatus = kStatus;
  table.pfnHostSynchronize = kStatus;
  table.pfnQueryKernelTimestamp = [](ze_event_handle_t event, ze_kernel_timestamp_result_t* out) {
    out->global = As<Event>(event).stamps;
    return As<Event>(event).takes_stamps ? kStatus(event) : ZE_RESULT_ERROR_INVALID_ARGUMENT;
  };
}
// A kernel's handle is its name.
void Fill(ze_kernel_dditable_t& table) {
  table.pfnGetName = [](ze_kernel_handle_t kernel, size_t* size, char* name) {
    *size = strlen(&As<char>(kernel)) + 1;
    if (name != nullptr) memcpy(name, kernel, *size);
    return ZE_RESULT_SUCCESS;
  };
}

}  // namespace

#include <level_zero/zes_ddi.h>
#include <level_zero/zet_ddi.h>

// The loader wants every table, even those that stay empty.
#define TABLE(function, type)                                                    \
  ze_result_t function(ze_api_version_t /*version*/, type* table) { /* NOLINT */ \
    Fill(*table);                                                                \
    return ZE_RESULT_SUCCESS;                                                    \
  }
#include "tests/programs/ze_tables.inc"
