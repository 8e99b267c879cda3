// tracerd: wires the parts together and runs the loop.
#include <fcntl.h>
#include <malloc.h>
#include <sys/file.h>
#include <sys/signalfd.h>
#include <sys/stat.h>

#include <csignal>
#include <fstream>
#include <iostream>

#include "absl/random/random.h"
#include "base/text.h"
#include "base/version.h"
#include "client/abi/socket.h"
#include "daemon/capture/captures.h"
#include "daemon/options.h"
#include "daemon/service/server.h"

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
  for (const int number : {SIGTERM, SIGINT, SIGHUP}) sigaddset(&signals, number);
  pthread_sigmask(SIG_BLOCK, &signals, nullptr);
  return Fd(signalfd(-1, &signals, SFD_CLOEXEC));
}

absl::StatusOr<Fd> ListenForControl(const Options& options) {
  ASSIGN_OR_RETURN(Fd socket, Listen(options.runtime_dir, abi::kControlSocket, SOCK_STREAM, 0600));
  const std::string path = absl::StrCat(options.runtime_dir, "/", abi::kControlSocket);
  if (options.group &&
      (chown(path.c_str(), -1, *options.group) != 0 || chmod(path.c_str(), 0660) != 0)) {
    return ErrnoError("cannot give ", path, " to the group");
  }
  return socket;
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
  for (bool busy = false; !ending; busy = parts.producers.DrainBusy()) {
    int64_t now_ns = ClockNs(CLOCK_MONOTONIC);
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

absl::Status Run(const Options& options) {
  const HostClock clock(options.clock);
  Fd signals = PrepareProcess();
  ASSIGN_OR_RETURN(const Fd runtime_lock,
                   Claim(options.runtime_dir, options.runtime_dir_mode, "runtime.lock"));
  ASSIGN_OR_RETURN(const Fd data_lock, Claim(options.data_dir, 0700, "data.lock"));

  SessionContext context{clock, HostName()};
  std::ifstream("/proc/sys/kernel/random/boot_id") >> context.boot_id;
  const uint64_t instance = absl::Uniform<uint64_t>(absl::BitGen()) | 1;
  EventLoop loop;
  // Sessions are destroyed first, which producers allow: they write nothing when they go.
  Producers producers(loop, clock, instance, options.user_limits);
  Snapshots snapshots(options.data_dir);
  Sessions sessions(options.data_dir, options.runtime_dir, instance, context, producers, snapshots);
  Captures captures(options.data_dir, context, producers, options.user_limits.capture_bytes);
  Readers readers(options.stall_ns);
  RETURN_IF_ERROR(sessions.Recover());
  ASSIGN_OR_RETURN(Fd clients,
                   Listen(options.runtime_dir, abi::kClientSocket, SOCK_SEQPACKET, 0666));
  producers.Listen(std::move(clients), captures);
  ASSIGN_OR_RETURN(Fd control, ListenForControl(options));
  const Served served{loop,    sessions,       producers,        snapshots,
                      readers, context.syncer, Identity(options)};
  std::unique_ptr<Server> server = Server::Start(std::move(control), served);

  const bool is_private = options.lifeline_fd >= 0;
  if (is_private) {
    std::ignore = write(options.lifeline_fd, "", 1);
  } else {
    for (const std::string& problem : sessions.problems())
      std::cerr << "tracerd: " << Printable(problem) << "\n";
    std::cerr << absl::StrFormat("tracerd: ready in %s, storing in %s\n",
                                 Printable(options.runtime_dir), Printable(options.data_dir));
  }
  {
    bool ending = false;
    const EventLoop::Watch on_signal(loop, std::move(signals), [&] { ending = true; });
    const EventLoop::Watch on_lifeline(loop, Fd(options.lifeline_fd), [&] { ending = true; });
    RunUntil(ending, served, captures);
  }
  server.reset();
  if (is_private) {
    for (const auto& [name, session] : sessions.all()) sessions.Stop(*session).IgnoreError();
  }
  sessions.Suspend();
  for (const char* name : {abi::kClientSocket, abi::kControlSocket, abi::kNoticeFile}) {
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
  if (!status.ok())
    std::cerr << "tracerd: " << tracer::Printable(std::string(status.message())) << "\n";
  return status.ok() ? 0 : 1;
}
