#include "client/adapters/level_zero/events.h"

namespace tracer::level_zero {
namespace {

constexpr uint32_t kEventsInPool = 256;
constexpr size_t kMostPools = 1024;

}  // namespace

void Events::PoolCreated(ze_event_pool_handle_t pool, ze_event_pool_flags_t flags) {
  timing_pools_.erase(pool);
  if ((flags & kTimingFlags) == kTimingFlags) timing_pools_.insert(pool);
}

void Events::Created(ze_event_handle_t event, ze_event_pool_handle_t pool) {
  if (timing_pools_.contains(pool)) can_time_.insert(event);
}

ze_event_handle_t Events::TakeSpare(ze_context_handle_t context) {
  Ours& ours = ours_[context];
  const ze_event_pool_desc_t pool_desc{ZE_STRUCTURE_TYPE_EVENT_POOL_DESC, nullptr, kTimingFlags,
                                       kEventsInPool};
  ze_event_pool_handle_t pool = nullptr;
  if (ours.spare.empty() && ours.pools.size() < kMostPools &&
      zeEventPoolCreate(context, &pool_desc, 0, nullptr, &pool) == ZE_RESULT_SUCCESS) {
    ours.pools.push_back(pool);
    for (uint32_t index = 0; index < kEventsInPool; ++index) {
      const ze_event_desc_t desc{ZE_STRUCTURE_TYPE_EVENT_DESC, nullptr, index};
      ze_event_handle_t event = nullptr;
      if (zeEventCreate(pool, &desc, &event) != ZE_RESULT_SUCCESS) break;
      ours.all.push_back(event);
      ours.spare.push_back(event);
    }
  }
  if (ours.spare.empty()) return nullptr;
  ze_event_handle_t event = ours.spare.back();
  ours.spare.pop_back();
  return event;
}

void Events::GiveBack(ze_context_handle_t context, ze_event_handle_t event) {
  zeEventHostReset(event);
  ours_[context].spare.push_back(event);
}

void Events::ContextEnds(ze_context_handle_t context) {
  for (ze_event_handle_t event : ours_[context].all) zeEventDestroy(event);
  for (ze_event_pool_handle_t pool : ours_[context].pools) zeEventPoolDestroy(pool);
  ours_.erase(context);
}

}  // namespace tracer::level_zero
