#include "daemon/ingest/event_loop.h"

#include <sys/epoll.h>
#include <sys/eventfd.h>

#include <array>
#include <thread>

namespace tracer::daemon {

EventLoop::Watch::Watch(EventLoop& loop, Fd fd, std::function<void()> on_readable)
    : loop_(loop), fd_(std::move(fd)), id_(++loop.last_id_) {
  loop_.handlers_[id_] = std::move(on_readable);
  epoll_event event{.events = EPOLLIN, .data = {.u64 = id_}};
  epoll_ctl(loop_.epoll_.get(), EPOLL_CTL_ADD, fd_.get(), &event);
}

EventLoop::Watch::~Watch() { Release(); }

Fd EventLoop::Watch::Release() {
  epoll_ctl(loop_.epoll_.get(), EPOLL_CTL_DEL, fd_.get(), nullptr);
  loop_.handlers_.erase(id_);
  return std::move(fd_);
}

EventLoop::EventLoop()
    : epoll_(epoll_create1(EPOLL_CLOEXEC)),
      wake_(*this, Fd(eventfd(0, EFD_CLOEXEC | EFD_NONBLOCK)), [this] {
        eventfd_t count = 0;
        eventfd_read(wake_.fd(), &count);
      }) {}

void EventLoop::RunOnce(int timeout_ms) {
  std::array<epoll_event, 256> events;
  const int count = epoll_wait(epoll_.get(), events.data(), events.size(), timeout_ms);
  for (int i = 0; i < count; ++i) {
    const auto found = handlers_.find(uint64_t{events[i].data.u64});
    if (found == handlers_.end()) continue;
    const std::function<void()> handler = found->second;
    handler();
  }
  std::vector<std::packaged_task<void()>> calls;
  {
    const std::lock_guard lock(mutex_);
    calls.swap(calls_);
  }
  for (std::packaged_task<void()>& call : calls) call();
}

void EventLoop::RunDuring(const std::function<void()>& function) {
  bool done = false;
  const std::jthread other([&] {
    function();
    Call([&done] { done = true; });
  });
  while (!done) RunOnce(-1);
}

void EventLoop::Post(std::packaged_task<void()> call) {
  const std::lock_guard lock(mutex_);
  calls_.push_back(std::move(call));
  eventfd_write(wake_.fd(), 1);
}

}  // namespace tracer::daemon
