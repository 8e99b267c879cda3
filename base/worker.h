// A thread that runs slow jobs in order, away from a caller that must not stall.
#ifndef BASE_WORKER_H_
#define BASE_WORKER_H_

#include <sys/resource.h>
#include <unistd.h>

#include <condition_variable>
#include <deque>
#include <functional>
#include <mutex>
#include <thread>

namespace tracer {

// Lowers the calling thread's priority, for good.
inline void YieldToTheDrain() { setpriority(PRIO_PROCESS, gettid(), 10); }

// Thread-safe. The destructor finishes the queue.
class Worker {
 public:
  Worker() : thread_([this](const std::stop_token& stop) { Run(stop); }) {}

  // Blocks while the queue is full, since jobs hold descriptors and disk space.
  void Add(std::function<void()> job) {
    std::unique_lock lock(mutex_);
    changed_.wait(lock, [this] { return jobs_.size() < kMaxJobs; });
    jobs_.push_back(std::move(job));
    ++added_;
    changed_.notify_all();
  }

  bool AddUnlessFull(std::function<void()> job) {
    const std::lock_guard lock(mutex_);
    if (jobs_.size() >= kMaxJobs) return false;
    jobs_.push_back(std::move(job));
    ++added_;
    changed_.notify_all();
    return true;
  }

  // Returns once the jobs added before the call are done.
  void Wait() {
    std::unique_lock lock(mutex_);
    changed_.wait(lock, [this, goal = added_] { return done_ >= goal; });
  }

 private:
  static constexpr size_t kMaxJobs = 256;

  void Run(const std::stop_token& stop) {
    std::unique_lock lock(mutex_);
    while (changed_.wait(lock, stop, [this] { return !jobs_.empty(); })) {
      std::function<void()> job = std::move(jobs_.front());
      jobs_.pop_front();
      lock.unlock();
      job();
      job = nullptr;
      lock.lock();
      ++done_;
      changed_.notify_all();
    }
  }

  std::mutex mutex_;
  std::condition_variable_any changed_;
  std::deque<std::function<void()>> jobs_;
  uint64_t added_ = 0;
  uint64_t done_ = 0;
  std::jthread thread_;  // last, so that it stops first
};

}  // namespace tracer

#endif  // BASE_WORKER_H_
