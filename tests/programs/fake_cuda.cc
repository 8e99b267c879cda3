// Stands in for CUDA's driver, and for those CUPTI calls that need one. The buffers that it fills
// are read by the real cuptiActivityGetNextRecord. The argument, or else each line of input, names
// something to do.
#include <cupti.h>
#include <dlfcn.h>
#include <unistd.h>

#include <atomic>
#include <cstring>
#include <functional>
#include <iostream>
#include <map>
#include <mutex>
#include <string>
#include <tracer/tracer.hpp>
#include <vector>

#include "bench/timing.h"

namespace {

std::atomic<CUpti_CallbackFunc> subscriber;
std::atomic<bool> calls_enabled;
CUpti_TimestampCallbackFunc now = [] { return uint64_t{0}; };
CUpti_BuffersCallbackRequestFunc request_buffer;
CUpti_BuffersCallbackCompleteFunc complete_buffer;
std::mutex mutex;
std::vector<std::string> records;
std::atomic<size_t> dropped;
uint32_t correlation;

void Call(CUpti_CallbackDomain domain, CUpti_CallbackId id, const char* name,
          const std::function<void()>& body, int result = 0) {
  if (!calls_enabled) return;
  uint64_t slot = 0;
  CUpti_CallbackData data{CUPTI_API_ENTER, name, nullptr, &result,    nullptr,
                          nullptr,         0,    &slot,   correlation};
  subscriber.load()(nullptr, domain, id, &data);
  body();
  data.callbackSite = CUPTI_API_EXIT;
  subscriber.load()(nullptr, domain, id, &data);
}

void Runtime(CUpti_CallbackId id, const char* name, const std::function<void()>& body,
             int result = 0) {
  ++correlation;
  Call(CUPTI_CB_DOMAIN_RUNTIME_API, id, name, body, result);
}

template <typename Record>
void Run(Record record, int64_t skew_ns = 0) {
  record.correlationId = correlation;
  record.streamId = 7;
  record.start = now() + skew_ns;
  record.end = record.start + 50;
  const std::lock_guard lock(mutex);
  records.emplace_back(reinterpret_cast<const char*>(&record), sizeof(record));
}

void Kernel(uint32_t graph = 0, int64_t skew_ns = 0) {
  Run(CUpti_ActivityKernel10{.kind = CUPTI_ACTIVITY_KIND_CONCURRENT_KERNEL,
                             .gridX = 4,
                             .blockX = 32,
                             .name = "_Z5saxpyPf",
                             .graphId = graph},
      skew_ns);
}

void Launch(const std::function<void()>& work, bool driver_has_own_id = false) {
  Runtime(1, "cudaLaunchKernel", [&] {
    correlation += driver_has_own_id ? 1 : 0;
    Call(CUPTI_CB_DOMAIN_DRIVER_API, 1, "cuLaunchKernel", work);
  });
}

void Tour() {
  TRACER_SCOPE("app", "solve");
  Runtime(2, "cudaMemcpyAsync", [] {
    Run(CUpti_ActivityMemcpy6{.kind = CUPTI_ACTIVITY_KIND_MEMCPY, .copyKind = 1, .bytes = 4096});
  });
  Runtime(3, "cudaMemset",
          [] { Run(CUpti_ActivityMemset4{.kind = CUPTI_ACTIVITY_KIND_MEMSET, .bytes = 64}); });
  Launch([] { Kernel(); });
  Launch([] { Kernel(); }, true);
  Runtime(4, "cudaStreamBeginCapture", [] {});
  Launch([] {});
  Runtime(5, "cudaStreamEndCapture", [] {});
  Runtime(6, "cudaGraphLaunch", [] {
    for (int i = 0; i < 500; ++i) Kernel(9);
  });
  Runtime(
      1, "cudaLaunchKernel", [] {}, 9);
  Runtime(7, "cudaStreamSynchronize", [] {
    Run(CUpti_ActivitySynchronization2{CUPTI_ACTIVITY_KIND_SYNCHRONIZATION,
                                       CUPTI_ACTIVITY_SYNCHRONIZATION_TYPE_STREAM_SYNCHRONIZE});
  });
}

void TimeLaunches() {
  tracer::bench::TimeRounds(0.3, 1000, [] {
    for (int i = 0; i < 1000; ++i) Launch([] { Kernel(); });
    cuptiActivityFlushAll(0);
    usleep(1000);  // a real GPU is slower still
  });
}

}  // namespace

CUptiResult cuptiSubscribe(CUpti_SubscriberHandle* handle, CUpti_CallbackFunc callback,
                           void* /*data*/) {
  if (getenv("FAKE_CUPTI_TAKEN") != nullptr) return CUPTI_ERROR_MULTIPLE_SUBSCRIBERS_NOT_SUPPORTED;
  subscriber = callback;
  *handle = reinterpret_cast<CUpti_SubscriberHandle>(&subscriber);
  return CUPTI_SUCCESS;
}
CUptiResult cuptiUnsubscribe(CUpti_SubscriberHandle /*handle*/) {
  calls_enabled = false;
  return CUPTI_SUCCESS;
}
CUptiResult cuptiEnableDomain(uint32_t /*enable*/, CUpti_SubscriberHandle /*handle*/,
                              CUpti_CallbackDomain /*domain*/) {
  calls_enabled = true;
  return CUPTI_SUCCESS;
}
CUptiResult cuptiActivityEnable(CUpti_ActivityKind /*kind*/) { return CUPTI_SUCCESS; }
CUptiResult cuptiActivityDisable(CUpti_ActivityKind /*kind*/) { return CUPTI_SUCCESS; }
CUptiResult cuptiActivityRegisterTimestampCallback(CUpti_TimestampCallbackFunc callback) {
  now = callback;
  return CUPTI_SUCCESS;
}
CUptiResult cuptiActivityRegisterCallbacks(CUpti_BuffersCallbackRequestFunc request,
                                           CUpti_BuffersCallbackCompleteFunc complete) {
  request_buffer = request;
  complete_buffer = complete;
  return CUPTI_SUCCESS;
}
CUptiResult cuptiActivityGetNumDroppedRecords(CUcontext /*context*/, uint32_t /*stream*/,
                                              size_t* count) {
  *count = dropped.exchange(0);
  return CUPTI_SUCCESS;
}
CUptiResult cuptiActivityFlushAll(uint32_t /*flag*/) {
  const std::lock_guard lock(mutex);
  for (size_t next = 0; next < records.size();) {
    uint8_t* buffer = nullptr;
    size_t size = 0;
    size_t most = 0;
    request_buffer(&buffer, &size, &most);
    size_t used = 0;
    for (; most > 0 && next < records.size() && used + records[next].size() <= size; --most) {
      used += records[next++].copy(reinterpret_cast<char*>(buffer + used), size);
    }
    complete_buffer(nullptr, 0, buffer, size, used);
  }
  records.clear();
  return CUPTI_SUCCESS;
}

int main(int argc, char** argv) {
  reinterpret_cast<int (*)()>(
      dlsym(dlopen(getenv("CUDA_INJECTION64_PATH"), RTLD_NOW), "InitializeInjection"))();
  const std::map<std::string, std::function<void()>> commands = {
      {"tour", Tour},
      {"time", TimeLaunches},
      {"held", [] { std::cout << calls_enabled; }},
      {"overflow",
       [] {
         dropped = 42;
         Launch([] { Kernel(); });
       }},
      {"untimed",
       [] {
         Launch([] {
           const std::lock_guard lock(mutex);
           const CUpti_ActivityKernel10 kernel{CUPTI_ACTIVITY_KIND_CONCURRENT_KERNEL};
           records.emplace_back(reinterpret_cast<const char*>(&kernel), sizeof(kernel));
         });
       }},
      {"early", [] {
         for (int i = 0; i < 100; ++i) Launch([] { Kernel(0, -50'000); });
       }}};
  if (argc > 1) commands.at(argv[1])();
  for (std::string line; argc == 1 && std::getline(std::cin, line); std::cout << "." << std::endl)
    commands.at(line)();
  return 0;
}
