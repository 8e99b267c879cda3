// A lock that the thread which takes it nearly always takes without a locked instruction. The
// others pay for that with a system call.
#ifndef CLIENT_ADAPTERS_ATRACE_BIASED_LOCK_H_
#define CLIENT_ADAPTERS_ATRACE_BIASED_LOCK_H_

#include <linux/membarrier.h>
#include <sys/syscall.h>

#include <algorithm>
#include <utility>

#include "client/adapters/common/spin_lock.h"

namespace tracer::atrace {

// Not recursive.
class BiasedLock {
 public:
  // Until this has been called, and on kernels without membarrier, no lock is biased.
  static void AllowBias() {
    may_bias_ = syscall(SYS_membarrier, MEMBARRIER_CMD_REGISTER_PRIVATE_EXPEDITED, 0) == 0;
  }

  // Returns what Unlock() needs.
  bool Lock() {
    if (favourite_.load(std::memory_order_relaxed) == &this_thread_) [[likely]] {
      favourite_inside_.store(true, std::memory_order_relaxed);
      // Pairs with the membarrier in LockSlowly(), which makes it a full fence when that matters.
      std::atomic_signal_fence(std::memory_order_seq_cst);
      if (biased_.load(std::memory_order_relaxed)) [[likely]]
        return true;
      favourite_inside_.store(false, std::memory_order_release);
    }
    LockSlowly();
    return false;
  }

  void Unlock(bool by_bias) {
    by_bias ? favourite_inside_.store(false, std::memory_order_release) : lock_.unlock();
  }

  // For the child of a fork, in which the holder may not exist.
  void Reset() {
    Unlock(true);
    Unlock(false);
  }

 private:
  static constexpr int kTurnsToEarnBias = 1000;

  [[gnu::noinline]] void LockSlowly() {
    lock_.lock();
    if (biased_.load(std::memory_order_relaxed)) {
      biased_.store(false, std::memory_order_relaxed);
      syscall(SYS_membarrier, MEMBARRIER_CMD_PRIVATE_EXPEDITED, 0);
      while (favourite_inside_.load(std::memory_order_acquire)) usleep(1);
    }
    turns_ = std::exchange(last_, &this_thread_) == &this_thread_
                 ? std::min(turns_ + 1, kTurnsToEarnBias)
                 : 0;
    if (turns_ < kTurnsToEarnBias || !may_bias_) return;
    // There is only ever one favourite: an earlier one might still write `favourite_inside_`.
    const char* favourite = nullptr;
    if (favourite_.compare_exchange_strong(favourite, &this_thread_) || favourite == &this_thread_)
      biased_.store(true, std::memory_order_relaxed);
  }

  [[gnu::tls_model("initial-exec")]] static inline thread_local char this_thread_;
  static inline bool may_bias_ = false;

  std::atomic<const char*> favourite_ = nullptr;
  std::atomic<bool> favourite_inside_ = false;
  std::atomic<bool> biased_ = false;
  adapters::SpinLock lock_;  // guards the rest, and changes of `biased_`
  const char* last_ = nullptr;
  int turns_ = 0;
};

}  // namespace tracer::atrace

#endif  // CLIENT_ADAPTERS_ATRACE_BIASED_LOCK_H_
