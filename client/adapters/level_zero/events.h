// Events that can time a command: the program's own, and spare ones of ours. Not thread-safe.
#ifndef CLIENT_ADAPTERS_LEVEL_ZERO_EVENTS_H_
#define CLIENT_ADAPTERS_LEVEL_ZERO_EVENTS_H_

#include <level_zero/ze_api.h>

#include <map>
#include <set>
#include <vector>

namespace tracer::level_zero {

inline constexpr ze_event_pool_flags_t kTimingFlags =
    ZE_EVENT_POOL_FLAG_HOST_VISIBLE | ZE_EVENT_POOL_FLAG_KERNEL_TIMESTAMP;

class Events {
 public:
  void PoolCreated(ze_event_pool_handle_t pool, ze_event_pool_flags_t flags);
  void Created(ze_event_handle_t event, ze_event_pool_handle_t pool);
  void Destroyed(ze_event_handle_t event) { can_time_.erase(event); }
  bool CanTime(ze_event_handle_t event) const { return can_time_.contains(event); }

  // Null if the driver gives no more.
  ze_event_handle_t TakeSpare(ze_context_handle_t context);
  void GiveBack(ze_context_handle_t context, ze_event_handle_t event);

  // Destroys ours in it.
  void ContextEnds(ze_context_handle_t context);

 private:
  struct Ours {
    std::vector<ze_event_pool_handle_t> pools;
    std::vector<ze_event_handle_t> all;
    std::vector<ze_event_handle_t> spare;
  };

  std::set<ze_event_pool_handle_t> timing_pools_;
  std::set<ze_event_handle_t> can_time_;
  std::map<ze_context_handle_t, Ours> ours_;
};

}  // namespace tracer::level_zero

#endif  // CLIENT_ADAPTERS_LEVEL_ZERO_EVENTS_H_
