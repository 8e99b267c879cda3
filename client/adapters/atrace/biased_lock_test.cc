#include "client/adapters/atrace/biased_lock.h"

#include <gtest/gtest.h>

#include <thread>

namespace tracer::atrace {
namespace {

TEST(BiasedLockTest, ExcludesWhileTheBiasIsWonAndTakenAway) {
  constexpr long kRevocations = 2000;
  BiasedLock::AllowBias();
  BiasedLock lock;
  volatile long total = 0;
  const auto add_one = [&] {
    const bool by_bias = lock.Lock();
    total = total + 1;
    lock.Unlock(by_bias);
    return by_bias;
  };
  std::atomic<bool> seen_biased = false;
  long turns = 0;
  std::jthread favourite([&](const std::stop_token& stop) {
    for (; !stop.stop_requested(); ++turns) {
      if (add_one() && !seen_biased.exchange(true)) seen_biased.notify_one();
    }
  });
  for (long i = 0; i < kRevocations; ++i) {
    seen_biased.wait(false);
    EXPECT_FALSE(add_one());
    seen_biased = false;
  }
  favourite.request_stop();
  favourite.join();
  EXPECT_EQ(total, turns + kRevocations);
}

}  // namespace
}  // namespace tracer::atrace
