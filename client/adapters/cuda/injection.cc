// Holds CUPTI only while a session records the category, since a process has one subscriber.
#include <string>

#include "client/adapters/common/background.h"
#include "client/adapters/cuda/activity.h"
#include "client/adapters/cuda/calls.h"

namespace tracer::cuda {
namespace {

CUpti_SubscriberHandle subscriber = nullptr;
bool refused = false;  // in this stretch of recording

void Detach() {
  StopActivity();
  cuptiUnsubscribe(std::exchange(subscriber, nullptr));
}

void Attach() {
  CUpti_SubscriberHandle handle = nullptr;
  CUptiResult result = cuptiSubscribe(&handle, OnCall, nullptr);
  if (result == CUPTI_SUCCESS) {
    subscriber = handle;
    result = StartActivity();
  }
  for (const CUpti_CallbackDomain domain :
       {CUPTI_CB_DOMAIN_RUNTIME_API, CUPTI_CB_DOMAIN_DRIVER_API}) {
    if (result == CUPTI_SUCCESS) result = cuptiEnableDomain(1, subscriber, domain);
  }
  refused = result != CUPTI_SUCCESS;
  if (!refused) return tracer_set_notice(nullptr);
  if (subscriber != nullptr) Detach();
  const char* name = "an unknown error";
  cuptiGetResultString(result, &name);
  const std::string why = result == CUPTI_ERROR_MULTIPLE_SUBSCRIBERS_NOT_SUPPORTED
                              ? "another profiler holds CUPTI"
                              : std::string("CUPTI gave ") + name;
  tracer_set_notice(("CUDA is not traced: " + why).c_str());
}

// A process looks for a new daemon only once in so many trace points.
bool IsRecorded() {
  for (int i = 0; i < 256; ++i) {
    if (tracer_enabled(category) != 0) return true;
  }
  return false;
}

void FollowSessions(bool last) {
  const bool wanted = !last && IsRecorded();
  if (subscriber != nullptr) {
    wanted || last ? FlushActivity(/*force=*/last) : Detach();
  } else if (wanted && !refused) {
    Attach();
  }
  refused = refused && wanted;
}

}  // namespace

// The driver calls this as it starts, through CUDA_INJECTION64_PATH.
extern "C" int InitializeInjection() {
  static std::once_flag once;
  std::call_once(once, [] {
    category = tracer_category_register("cuda");
    FollowSessions(false);
    adapters::Ticker<FollowSessions>::Start();
  });
  return 1;
}

}  // namespace tracer::cuda
