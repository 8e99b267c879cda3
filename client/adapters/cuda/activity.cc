#include "client/adapters/cuda/activity.h"

#include <cxxabi.h>

#include <algorithm>
#include <atomic>
#include <ctime>
#include <map>
#include <memory>
#include <mutex>
#include <string>
#include <unordered_map>

#include "client/adapters/common/calls.h"
#include "client/adapters/common/immortal.h"

namespace tracer::cuda {
namespace {

// CUPTI_ACTIVITY_KIND_KERNEL would make kernels run one at a time.
constexpr CUpti_ActivityKind kKinds[] = {
    CUPTI_ACTIVITY_KIND_CONCURRENT_KERNEL, CUPTI_ACTIVITY_KIND_MEMCPY, CUPTI_ACTIVITY_KIND_MEMCPY2,
    CUPTI_ACTIVITY_KIND_MEMSET, CUPTI_ACTIVITY_KIND_SYNCHRONIZATION};
constexpr size_t kRoomForRecord = 256;
constexpr size_t kMostNamesKept = 16384;

// CUPTI hands a buffer over only when all of its work is done. So that a busy GPU does not hold
// finished work back, a buffer takes what was lately done between two flushes.
std::atomic<size_t> records_since_flush = 0;
std::atomic<size_t> records_in_buffer = 1024;

// CUPTI maps GPU time to this clock, which unlike its default is never stepped.
uint64_t Now() {
  timespec now{};
  clock_gettime(CLOCK_MONOTONIC_RAW, &now);
  return now.tv_sec * uint64_t{1'000'000'000} + now.tv_nsec;
}

const char* CopyName(uint8_t kind) {
  constexpr const char* kNames[] = {"Memcpy",      "Memcpy HtoD", "Memcpy DtoH", "Memcpy HtoA",
                                    "Memcpy AtoH", "Memcpy AtoA", "Memcpy AtoD", "Memcpy DtoA",
                                    "Memcpy DtoD", "Memcpy HtoH", "Memcpy PtoP"};
  return kNames[kind < std::size(kNames) ? kind : 0];
}

class Decoder {
 public:
  void Decode(uint8_t* buffer, size_t size) {
    const std::lock_guard lock(mutex_);
    sampled_.clear();
    for (CUpti_Activity* record = nullptr;
         cuptiActivityGetNextRecord(buffer, size, &record) == CUPTI_SUCCESS;
         ++records_since_flush) {
      Add(*record);
    }
  }

 private:
  template <typename Record>
  static const Record& As(const CUpti_Activity& record) {
    return reinterpret_cast<const Record&>(record);
  }

  void Add(const CUpti_Activity& record) {
    switch (record.kind) {
      case CUPTI_ACTIVITY_KIND_KERNEL:
      case CUPTI_ACTIVITY_KIND_CONCURRENT_KERNEL:
        return AddKernel(As<CUpti_ActivityKernel9>(record));
      case CUPTI_ACTIVITY_KIND_MEMCPY:
        return AddCopy(As<CUpti_ActivityMemcpy5>(record));
      case CUPTI_ACTIVITY_KIND_MEMCPY2:
        return AddCopy(As<CUpti_ActivityMemcpyPtoP4>(record));
      case CUPTI_ACTIVITY_KIND_MEMSET: {
        const auto& fill = As<CUpti_ActivityMemset4>(record);
        return AddWork(fill, "Memset", TRACER_WORK_FILL,
                       adapters::Sizes().Add("bytes", fill.bytes));
      }
      case CUPTI_ACTIVITY_KIND_SYNCHRONIZATION:
        return AddWait(As<CUpti_ActivitySynchronization>(record));
      default:
        return;
    }
  }

  // Later versions of these records only add fields at the end.
  void AddKernel(const CUpti_ActivityKernel9& kernel) {
    adapters::Sizes sizes;
    sizes.Add("grid_x", kernel.gridX).Add("grid_y", kernel.gridY).Add("grid_z", kernel.gridZ);
    sizes.Add("block_x", kernel.blockX).Add("block_y", kernel.blockY).Add("block_z", kernel.blockZ);
    AddWork(kernel, Demangled(kernel.name), TRACER_WORK_KERNEL, sizes);
  }

  void AddCopy(const auto& copy) {
    AddWork(copy, CopyName(copy.copyKind), TRACER_WORK_COPY,
            adapters::Sizes().Add("bytes", copy.bytes));
  }

  void AddWork(const auto& work, const char* name, tracer_work kind, adapters::Sizes sizes) {
    device_of_context_[work.contextId] = work.deviceId;
    tracer_completion completion{name, work.correlationId, work.streamId,
                                 kind, work.start,         work.end};
    sizes.Add("graph", work.graphId).AttachTo(completion);
    tracer_complete(Device(work.deviceId), &completion);
  }

  void AddWait(const CUpti_ActivitySynchronization& wait) {
    constexpr const char* kNames[] = {"Sync", "Event Sync", "Stream Wait Event", "Stream Sync",
                                      "Context Sync"};
    const auto device = device_of_context_.find(wait.contextId);
    if (device == device_of_context_.end()) return;  // it has had no work to wait for
    const tracer_completion completion{
        kNames[wait.type < std::size(kNames) ? wait.type : 0],
        wait.correlationId,
        wait.streamId == CUPTI_SYNCHRONIZATION_INVALID_VALUE ? 0 : wait.streamId,
        TRACER_WORK_OTHER,
        wait.start,
        wait.end};
    tracer_complete(Device(device->second), &completion);
  }

  tracer_device Device(uint32_t index) {
    const auto [entry, is_new] = sampled_.try_emplace(index);
    if (is_new) {
      const tracer_device_info info{"CUDA device", index};
      entry->second = tracer_device_register(category, &info);
      const uint64_t before = tracer_now();
      const uint64_t tick = Now();
      tracer_clock_sample(entry->second, before, tick, tracer_now());
    }
    return entry->second;
  }

  const char* Demangled(const char* name) {
    if (name == nullptr) return "(unnamed kernel)";
    if (name[0] != '_') return name;  // "f" would come out as "float"
    if (names_.size() == kMostNamesKept) names_.clear();
    const auto [entry, is_new] = names_.try_emplace(name, name);
    if (is_new) {
      const std::unique_ptr<char, void (*)(void*)> plain(
          abi::__cxa_demangle(name, nullptr, nullptr, nullptr), free);
      if (plain != nullptr) entry->second = plain.get();
    }
    return entry->second.c_str();
  }

  std::mutex mutex_;
  std::map<uint32_t, tracer_device> sampled_;  // for this buffer
  std::map<uint32_t, uint32_t> device_of_context_;
  std::unordered_map<std::string, std::string> names_;
};

void GiveBuffer(uint8_t** buffer, size_t* size, size_t* most_records) {
  *most_records = records_in_buffer;
  *size = std::max<size_t>(*most_records, 64) * kRoomForRecord;
  *buffer = static_cast<uint8_t*>(malloc(*size));
}

void TakeBuffer(CUcontext context, uint32_t stream, uint8_t* buffer, size_t /*size*/, size_t used) {
  adapters::The<Decoder>().Decode(buffer, used);
  free(buffer);
  size_t dropped = 0;
  if (cuptiActivityGetNumDroppedRecords(context, stream, &dropped) == CUPTI_SUCCESS)
    tracer_count_dropped(category, dropped);
}

}  // namespace

CUptiResult StartActivity() {
  CUptiResult result = cuptiActivityRegisterTimestampCallback(Now);
  if (result == CUPTI_SUCCESS) result = cuptiActivityRegisterCallbacks(GiveBuffer, TakeBuffer);
  for (const CUpti_ActivityKind kind : kKinds) {
    if (result == CUPTI_SUCCESS) result = cuptiActivityEnable(kind);
  }
  return result;
}

void FlushActivity(bool force) {
  cuptiActivityFlushAll(force ? CUPTI_ACTIVITY_FLAG_FLUSH_FORCED : 0);
  records_in_buffer = std::clamp<size_t>(
      std::max(records_since_flush.exchange(0), records_in_buffer / 4), 4, 16384);
}

void StopActivity() {
  for (const CUpti_ActivityKind kind : kKinds) cuptiActivityDisable(kind);
  FlushActivity(/*force=*/true);
}

}  // namespace tracer::cuda
