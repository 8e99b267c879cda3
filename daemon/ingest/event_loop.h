// Waits for descriptors, and runs other threads' calls, on the one thread that owns the rings.
#ifndef DAEMON_INGEST_EVENT_LOOP_H_
#define DAEMON_INGEST_EVENT_LOOP_H_

#include <functional>
#include <future>
#include <mutex>
#include <vector>

#include "absl/container/flat_hash_map.h"
#include "base/files.h"

namespace tracer::daemon {

// Only Call() is thread-safe.
class EventLoop {
 public:
  // Owns a descriptor and calls a handler while that is readable. The handler may destroy it.
  class Watch {
   public:
    Watch(EventLoop& loop, Fd fd, std::function<void()> on_readable);
    Watch(const Watch&) = delete;
    ~Watch();

    int fd() const { return fd_.get(); }
    // Stops watching.
    Fd Release();

   private:
    EventLoop& loop_;
    Fd fd_;
    uint64_t id_;
  };

  EventLoop();

  // Waits up to `timeout_ms` and runs the handlers that are due, and then the calls.
  void RunOnce(int timeout_ms);

  // Runs `function` within RunOnce() and returns its result.
  template <typename Function>
  auto Call(Function function) {
    std::packaged_task<decltype(function())()> task(std::move(function));
    auto result = task.get_future();
    Post(std::packaged_task<void()>(std::move(task)));
    return result.get();
  }

  // Runs `function` on another thread, and the loop on this one until that returns.
  void RunDuring(const std::function<void()>& function);

 private:
  void Post(std::packaged_task<void()> call);

  Fd epoll_;
  absl::flat_hash_map<uint64_t, std::function<void()>> handlers_;
  uint64_t last_id_ = 0;
  std::mutex mutex_;
  std::vector<std::packaged_task<void()>> calls_;
  Watch wake_;
};

}  // namespace tracer::daemon

#endif  // DAEMON_INGEST_EVENT_LOOP_H_
