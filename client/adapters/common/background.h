// Work that an adapter does apart from the program's calls.
#ifndef CLIENT_ADAPTERS_COMMON_BACKGROUND_H_
#define CLIENT_ADAPTERS_COMMON_BACKGROUND_H_

#include <pthread.h>
#include <unistd.h>

#include <chrono>
#include <csignal>
#include <cstdlib>
#include <functional>
#include <mutex>
#include <thread>
#include <utility>

#include "client/adapters/common/immortal.h"

namespace tracer::adapters {

// On a thread that takes none of the program's signals.
inline void RunInBackground(std::function<void()> work) {
  sigset_t all;
  sigset_t saved;
  sigfillset(&all);
  pthread_sigmask(SIG_BLOCK, &all, &saved);
  std::thread thread(std::move(work));
  pthread_setname_np(thread.native_handle(), "tracer");
  thread.detach();
  pthread_sigmask(SIG_SETMASK, &saved, nullptr);
}

// Not in the child of a fork, which has the runtime's state but not its threads.
template <void (*kHandler)()>
void AtExitOfThisProcess() {
  static const pid_t kPid = getpid();
  atexit([] {
    if (getpid() == kPid) kHandler();
  });
}

// Calls `kTick(false)` five times a second, and `kTick(true)` at exit, after which it is never
// called again. Start it after the runtime, so that the runtime's own exit handlers come later.
template <void (*kTick)(bool last)>
class Ticker {
 public:
  static void Start() {
    AtExitOfThisProcess<Stop>();
    RunInBackground([] {
      do std::this_thread::sleep_for(std::chrono::milliseconds(200));
      while (The<Ticker>().Tick(false));
    });
  }

 private:
  static void Stop() { The<Ticker>().Tick(true); }

  bool Tick(bool last) {
    const std::lock_guard lock(mutex_);
    if (!stopped_) kTick(last);
    stopped_ = stopped_ || last;
    return !stopped_;
  }

  std::mutex mutex_;
  bool stopped_ = false;
};

}  // namespace tracer::adapters

#endif  // CLIENT_ADAPTERS_COMMON_BACKGROUND_H_
