// tracerd: wires the parts together and runs the loop.
#include <fcntl.h>
#include <malloc.h>
#include <sys/file.h>
#include <sys/signalfd.h>
#include <sys/stat.h>
#include <systemd/sd-daemon.h>

#include <csignal>
#include <fstream>

#include "absl/random/random.h"
#include "base/text.h"
#include "base/version.h"
#include "daemon/capture/captures.h"
#include "daemon/endpoints.h"
#include "daemon/options.h"
#include "daemon/service/metrics.h"
#include "daemon/service/server.h"
#include "daemon/session/log.h"

namespace tracer::daemon {
namespace {

constexpr int64_t kPollNs = 100'000'000;

// Makes the directory if need be, and keeps other daemons out until the result is closed.
absl::StatusOr<Fd> Claim(const std::string& directory, mode_t mode, const char* lock_name) {
  RETURN_IF_ERROR(MakeDirectories(directory, mode));
  struct stat status {};
  if (stat(directory.c_str(), &status) != 0 || (status.st_uid != geteuid() && status.st_uid != 0)) {
    return absl::PermissionDeniedError(
        absl::StrCat(directory, " belongs to another user, who could change what is in it."));
  }
  ASSIGN_OR_RETURN(
      Fd lock, OpenFile(absl::StrCat(directory, "/", lock_name), O_RDWR | O_CREAT | O_NOFOLLOW));
  // Some cluster file systems have no locks at all.
  if (flock(lock.get(), LOCK_EX | LOCK_NB) != 0 && errno == EWOULDBLOCK) {
    return absl::AlreadyExistsError(absl::StrCat("another tracerd is using ", directory, "."));
  }
  return lock;
}

// Returns a descriptor that is readable once we are asked to end.
Fd PrepareProcess() {
  RaiseOpenFileLimit();
  // Blocks are large and short-lived. Handing each back to the kernel would cost a fault a page.
  mallopt(M_MMAP_THRESHOLD, 16 << 20);
  mallopt(M_TRIM_THRESHOLD, 16 << 20);
  signal(SIGPIPE, SIG_IGN);
  signal(SIGXFSZ, SIG_IGN);
  sigset_t signals;
  sigemptyset(&signals);
  sigaddset(&signals, SIGTERM);
  for (const int number : {SIGINT, SIGHUP}) {
    // Blocked, it would arrive even under nohup.
    if (struct sigaction old{}; sigaction(number, nullptr, &old) == 0 && old.sa_handler != SIG_IGN)
      sigaddset(&signals, number);
  }
  pthread_sigmask(SIG_BLOCK, &signals, nullptr);
  return Fd(signalfd(-1, &signals, SFD_CLOEXEC));
}

v1::DaemonStatus Identity(const Options& options) {
  v1::DaemonStatus identity;
  identity.set_version(kVersion);
  identity.set_pid(getpid());
  identity.set_runtime_dir(ValidUtf8(options.runtime_dir));
  identity.set_data_dir(ValidUtf8(options.data_dir));
  identity.set_clock(options.clock == abi::Clock::kCounter ? "counter" : "monotonic");
  return identity;
}

void RunUntil(const bool& ending, const Served& parts, Captures& captures) {
  int64_t next_poll_ns = 0;
  int64_t next_ping_ns = 0;
  uint64_t watchdog_us = 0;
  sd_watchdog_enabled(/*unset_environment=*/0, &watchdog_us);
  for (bool busy = false; !ending; busy = parts.producers.DrainBusy()) {
    int64_t now_ns = ClockNs(CLOCK_MONOTONIC);
    if (watchdog_us != 0 && now_ns >= next_ping_ns) {
      next_ping_ns = now_ns + watchdog_us * 1000 / 4;
      sd_notify(0, "WATCHDOG=1");
    }
    if (now_ns >= next_poll_ns) {
      next_poll_ns = now_ns + std::min(kPollNs, parts.sessions.Poll());
      parts.producers.Poll();
      parts.readers.Poll();
      now_ns = next_poll_ns;  // the poll may have found rings that need more turns
    }
    parts.loop.RunOnce(busy ? 0 : static_cast<int>((next_poll_ns - now_ns + 999'999) / 1'000'000));
    captures.Serve();
  }
}

// What fails here must not stop the tracing.
std::unique_ptr<Metrics> StartConfigured(const Options& options, const Served& served) {
  for (const StartOptions& session : options.sessions) {
    if (const absl::Status status = served.sessions.Start(session).status(); !status.ok())
      served.sessions.AddProblem(absl::StrCat("session ", session.name, ": ", status.message()));
  }
  if (options.metrics_address.empty()) return nullptr;
  auto metrics = Metrics::Start(options.metrics_address, served);
  if (metrics.ok()) return *std::move(metrics);
  served.sessions.AddProblem(std::string(metrics.status().message()));
  return nullptr;
}

absl::Status Run(const Options& options) {
  const bool is_private = options.lifeline_fd >= 0;
  if (is_private) {
    least_logged_priority = LOG_ERR;
    unsetenv("NOTIFY_SOCKET");  // it is the traced command's
  }
  const HostClock clock(options.clock);
  Fd signals = PrepareProcess();
  ASSIGN_OR_RETURN(const Fd runtime_lock,
                   Claim(options.runtime_dir, options.runtime_dir_mode, "runtime.lock"));
  ASSIGN_OR_RETURN(const Fd data_lock, Claim(options.data_dir, 0700, "data.lock"));
  ASSIGN_OR_RETURN(Endpoints endpoints, Endpoints::Open(options));

  SessionContext context{clock, HostName(), "", endpoints.store.missed_nothing()};
  std::ifstream("/proc/sys/kernel/random/boot_id") >> context.boot_id;
  const uint64_t instance = absl::Uniform<uint64_t>(absl::BitGen()) | 1;
  EventLoop loop;
  // Sessions are destroyed first, which producers allow: they write nothing when they go.
  Producers producers(loop, endpoints.store, clock, instance, options.user_limits);
  Snapshots snapshots(options.data_dir);
  Sessions sessions(options.data_dir, options.runtime_dir, instance, context, producers, snapshots);
  Captures captures(options.data_dir, context, producers, options.user_limits.capture_bytes);
  Readers readers(options.stall_ns);
  RETURN_IF_ERROR(sessions.Recover());
  if (!endpoints.problem.empty()) sessions.AddProblem(endpoints.problem);
  producers.Listen(std::move(endpoints.clients), captures);
  const Served served{loop,    sessions,       producers,        snapshots,
                      readers, context.syncer, Identity(options)};
  std::unique_ptr<Server> server = Server::Start(std::move(endpoints.control), served);
  std::unique_ptr<Metrics> metrics = StartConfigured(options, served);

  for (const std::string& problem : sessions.problems()) Log(LOG_WARNING, problem);
  Log(LOG_INFO, absl::StrCat("ready in ", options.runtime_dir, ", storing in ", options.data_dir));
  sd_notify(0, "READY=1");
  if (is_private) std::ignore = write(options.lifeline_fd, "", 1);
  {
    bool ending = false;
    const EventLoop::Watch on_signal(loop, std::move(signals), [&] { ending = true; });
    const EventLoop::Watch on_lifeline(loop, Fd(options.lifeline_fd), [&] { ending = true; });
    RunUntil(ending, served, captures);
  }
  sd_notify(0, "STOPPING=1");
  metrics.reset();
  server.reset();
  if (is_private) {
    for (const auto& [name, session] : sessions.all()) sessions.Stop(*session).IgnoreError();
  }
  sessions.Suspend();
  Log(LOG_INFO, "stopped, with all that the rings held stored");
  for (const char* name : endpoints.own_files) {
    unlink(absl::StrCat(options.runtime_dir, "/", name).c_str());
  }
  if (is_private) {
    unlink(absl::StrCat(options.runtime_dir, "/runtime.lock").c_str());
    rmdir(options.runtime_dir.c_str());
  }
  return absl::OkStatus();
}

}  // namespace
}  // namespace tracer::daemon

int main(int argc, char** argv) {
  const absl::Status status = tracer::daemon::Run(tracer::daemon::ParseOptions(argc, argv));
  if (!status.ok()) tracer::daemon::Log(LOG_ERR, std::string(status.message()));
  return status.ok() ? 0 : 1;
}
