#include "daemon/ingest/disposal.h"

#include <csignal>
#include <ctime>
#include <system_error>
#include <thread>

namespace tracer::daemon {
namespace {

void CloseUnderSignals(std::vector<Fd> fds, const std::shared_ptr<void>& /*token*/) {
  struct sigaction interrupt {};
  interrupt.sa_handler = [](int) {};
  sigaction(SIGRTMIN, &interrupt, nullptr);
  sigevent event{.sigev_signo = SIGRTMIN, .sigev_notify = SIGEV_THREAD_ID};
  event._sigev_un._tid = gettid();
  const itimerspec each_millisecond{{0, 1'000'000}, {0, 1'000'000}};
  timer_t timer{};
  if (timer_create(CLOCK_MONOTONIC, &event, &timer) != 0) return;
  timer_settime(timer, 0, &each_millisecond, nullptr);
  fds.clear();
  timer_delete(timer);
}

}  // namespace

void CloseElsewhere(std::vector<Fd> fds, std::shared_ptr<void> token) {
  try {
    std::thread(CloseUnderSignals, std::move(fds), std::move(token)).detach();
  } catch (const std::system_error&) {
    // With no thread to be had, they have been closed here.
  }
}

}  // namespace tracer::daemon
