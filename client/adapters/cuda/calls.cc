#include "client/adapters/cuda/calls.h"

#include <atomic>
#include <string_view>

#include "client/adapters/common/calls.h"
#include "client/adapters/cuda/activity.h"

namespace tracer::cuda {
namespace {

enum Role : uint8_t { kUnknown, kPlain, kGivesNoError, kSubmits, kBeginsCapture, kEndsCapture };

Role RoleByName(std::string_view name) {
  const auto has = [name](std::string_view part) { return name.find(part) != name.npos; };
  if (has("cudaGetError") || has("cudaCreateChannelDesc")) return kGivesNoError;
  if (has("BeginCapture")) return kBeginsCapture;
  if (has("EndCapture")) return kEndsCapture;
  const bool only_describes = has("Node") || has("HostFunc");
  return !only_describes && (has("Launch") || has("Memcpy") || has("Memset")) ? kSubmits : kPlain;
}

Role RoleOf(bool is_runtime, CUpti_CallbackId id, const char* name) {
  static std::atomic<Role> known[2][2048];
  if (id >= std::size(known[0])) return RoleByName(name);
  std::atomic<Role>& role = known[is_runtime ? 1 : 0][id];
  if (role.load(std::memory_order_relaxed) == kUnknown) role = RoleByName(name);
  return role.load(std::memory_order_relaxed);
}

struct ThreadState {
  bool capturing;           // work goes into a graph, and none runs
  uint32_t runtime_launch;  // the id of the runtime call under way, if that is a launch
};
thread_local ThreadState thread_state;

void Enter(bool is_runtime, Role role, const CUpti_CallbackData& call) {
  ThreadState& thread = thread_state;
  const bool is_launch = role == kSubmits && !thread.capturing &&
                         (is_runtime || thread.runtime_launch != call.correlationId);
  *call.correlationData = is_launch ? 1 : 0;
  if (!is_launch) return tracer_begin(category, call.functionName, nullptr, 0);
  // The work carries the driver call's id where that differs from the runtime call's.
  if (!is_runtime && thread.runtime_launch != 0)
    tracer_launch_cancel(category, thread.runtime_launch);
  thread.runtime_launch = is_runtime ? call.correlationId : 0;
  tracer_launch_begin(category, call.functionName, call.correlationId, nullptr, 0);
}

void Exit(bool is_runtime, Role role, const CUpti_CallbackData& call) {
  ThreadState& thread = thread_state;
  const int result = call.functionReturnValue == nullptr || role == kGivesNoError
                         ? 0
                         : *static_cast<const int*>(call.functionReturnValue);
  if (*call.correlationData != 0 && result != 0) tracer_launch_cancel(category, call.correlationId);
  if (is_runtime) thread.runtime_launch = 0;
  if (role == kEndsCapture || (role == kBeginsCapture && result == 0))
    thread.capturing = role == kBeginsCapture;
  adapters::EndCall(category, result);
}

}  // namespace

void OnCall(void* /*data*/, CUpti_CallbackDomain domain, CUpti_CallbackId id, const void* details) {
  const bool is_runtime = domain == CUPTI_CB_DOMAIN_RUNTIME_API;
  if (!is_runtime && domain != CUPTI_CB_DOMAIN_DRIVER_API) return;
  const auto& call = *static_cast<const CUpti_CallbackData*>(details);
  (call.callbackSite == CUPTI_API_ENTER ? Enter : Exit)(
      is_runtime, RoleOf(is_runtime, id, call.functionName), call);
}

}  // namespace tracer::cuda
