#ifndef CLIENT_ADAPTERS_COMMON_SPIN_LOCK_H_
#define CLIENT_ADAPTERS_COMMON_SPIN_LOCK_H_

#include <unistd.h>

#include <atomic>

namespace tracer::adapters {

// For a few instructions' work on a hot path: one locked instruction, where a mutex takes two.
class SpinLock {
 public:
  void lock() {
    // Sleeping, unlike yielding, also lets a holder of lower priority run.
    for (int tries = 0; held_.exchange(true, std::memory_order_acquire); ++tries) {
      if (tries > 100) usleep(1);
    }
  }
  void unlock() { held_.store(false, std::memory_order_release); }

 private:
  std::atomic<bool> held_ = false;
};

}  // namespace tracer::adapters

#endif  // CLIENT_ADAPTERS_COMMON_SPIN_LOCK_H_
