// Usage: ze_tour SCENARIO [COUNT]. Uses the test driver through the real loader.
#include <unistd.h>

#include <cstdio>
#include <cstdlib>
#include <functional>
#include <map>
#include <string>
#include <tracer/tracer.hpp>

#include "bench/timing.h"
#include "tracer/zet_tracing.h"

namespace {

ze_driver_handle_t driver;
ze_device_handle_t device;
ze_context_handle_t context;
const ze_command_queue_desc_t kQueueDesc{};

void Expect(ze_result_t result, ze_result_t expected = ZE_RESULT_SUCCESS,
            int line = __builtin_LINE()) {
  if (result == expected) return;
  fprintf(stderr, "line %d: %x\n", line, result);
  exit(1);
}

ze_event_handle_t NewEvent(ze_event_pool_flags_t flags = 0) {
  const ze_event_pool_desc_t pool_desc{ZE_STRUCTURE_TYPE_EVENT_POOL_DESC, nullptr, flags, 1};
  const ze_event_desc_t desc{};
  ze_event_pool_handle_t pool = nullptr;
  ze_event_handle_t event = nullptr;
  Expect(zeEventPoolCreate(context, &pool_desc, 0, nullptr, &pool));
  Expect(zeEventCreate(pool, &desc, &event));
  return event;
}

ze_result_t Launch(ze_command_list_handle_t list, const char* name,
                   ze_event_handle_t signal = nullptr, uint32_t width = 4) {
  const ze_group_count_t groups{width, 1, 1};
  return zeCommandListAppendLaunchKernel(
      list, reinterpret_cast<ze_kernel_handle_t>(const_cast<char*>(name)), &groups, signal, 0,
      nullptr);
}

ze_command_list_handle_t ImmediateList() {
  ze_command_list_handle_t list = nullptr;
  Expect(zeCommandListCreateImmediate(context, device, &kQueueDesc, &list));
  return list;
}

void Immediate(int count) {
  TRACER_SCOPE("app", "solve");
  ze_command_list_handle_t list = ImmediateList();
  ze_event_handle_t event = NewEvent();
  for (int i = 0; i < count; ++i) {
    Expect(Launch(list, "unsignalled"));
    Expect(zeCommandListAppendMemoryCopy(list, &i, &count, sizeof(i), event, 0, nullptr));
    Expect(zeEventQueryStatus(event));
    Expect(zeEventHostReset(event));
  }
  Expect(Launch(list, "refused", nullptr, 0), ZE_RESULT_ERROR_INVALID_SIZE);
  Expect(Launch(list, "last"));
}

void Regular(int count, bool untimeable) {
  const ze_command_list_desc_t desc{};
  ze_command_list_handle_t list = nullptr;
  ze_command_queue_handle_t queue = nullptr;
  Expect(zeCommandListCreate(context, device, &desc, &list));
  Expect(zeCommandQueueCreate(context, device, &kQueueDesc, &queue));
  ze_event_handle_t event = NewEvent();
  Expect(Launch(list, "first"));
  Expect(Launch(list, "second", event));
  if (untimeable) {
    Expect(zeCommandListAppendEventReset(list, event));
    Expect(Launch(list, "shared", NewEvent(ZE_EVENT_POOL_FLAG_IPC)));
  }
  Expect(zeCommandListClose(list));
  for (int i = 0; i < count; ++i)
    Expect(zeCommandQueueExecuteCommandLists(queue, 1, &list, nullptr));
  Expect(zeCommandQueueSynchronize(queue, UINT64_MAX));
  Expect(zeCommandListDestroy(list));
  Expect(zeContextDestroy(context));
}

void Time(int /*count*/) {
  ze_command_list_handle_t list = ImmediateList();
  tracer::bench::TimeRounds(0.2, 1000, [list] {
    for (int i = 0; i < 1000; ++i) Launch(list, "empty");
    usleep(1000);  // a real GPU is slower still
  });
}

void Hang(int /*count*/) {
  Expect(Launch(ImmediateList(), "finished"));
  getchar();
}

void TracerArguments(int /*count*/) {
  constexpr ze_result_t kInvalid = ZE_RESULT_ERROR_INVALID_ARGUMENT;
  zet_tracer_desc_t desc{static_cast<zet_tracer_desc_version_t>(90), &device};
  zet_tracer_handle_t tracer = nullptr;
  zet_core_callbacks_t table{};
  Expect(zetTracerCreate(driver, nullptr, &tracer), kInvalid);
  Expect(zetTracerCreate(driver, &desc, &tracer), ZE_RESULT_ERROR_UNKNOWN);
  desc.version = ZET_TRACER_DESC_VERSION_CURRENT;
  Expect(zetTracerCreate(driver, &desc, nullptr), kInvalid);
  Expect(zetTracerCreate(driver, &desc, &tracer));
  for (const auto set : {zetTracerSetPrologues, zetTracerSetEpilogues}) {
    Expect(set(nullptr, &table), kInvalid);
    Expect(set(tracer, nullptr), kInvalid);
    Expect(set(tracer, &table));
  }
  Expect(zetTracerSetEnabled(nullptr, 1), kInvalid);
  Expect(zetTracerSetEnabled(tracer, 1));
  Expect(zetTracerSetPrologues(tracer, &table), kInvalid);
  Expect(zetTracerDestroy(tracer), ZE_RESULT_ERROR_HANDLE_OBJECT_IN_USE);
  Expect(zetTracerSetEnabled(tracer, 0));
  Expect(zetTracerDestroy(nullptr), kInvalid);
  Expect(zetTracerDestroy(tracer));
}

}  // namespace

int main(int argc, char** argv) {
  uint32_t count = 1;
  const ze_context_desc_t desc{};
  Expect(zeInit(0));
  Expect(zeDriverGet(&count, &driver));
  Expect(zeDeviceGet(driver, &count, &device));
  Expect(zeContextCreate(driver, &desc, &context));
  const std::map<std::string, std::function<void(int)>> scenarios = {
      {"immediate", Immediate},
      {"regular", [](int n) { Regular(n, false); }},
      {"untimeable", [](int n) { Regular(n, true); }},
      {"hang", Hang},
      {"time", Time},
      {"tracer-arguments", TracerArguments}};
  scenarios.at(argv[1])(argc > 2 ? atoi(argv[2]) : 0);
  return 0;
}
