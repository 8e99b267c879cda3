#include "client/connection.h"

#include <sys/socket.h>

#include "client/abi/test_point.h"
#include "client/lanes.h"
#include "client/names.h"
#include "client/ring_memory.h"

namespace tracer::client {
namespace {

constexpr int64_t kPollIntervalNs = 500'000'000;
constexpr uint32_t kLanesSweptPerPoll = 256;

bool Send(int socket, abi::MessageType type, uint64_t ring_id, int passed_fd = -1) {
  abi::Message message{abi::kMessageMagic, abi::kRingVersion, type, ring_id};
  iovec data{&message, sizeof(message)};
  msghdr header{.msg_iov = &data, .msg_iovlen = 1};
  alignas(cmsghdr) char control[CMSG_SPACE(sizeof(int))] = {};
  if (passed_fd >= 0) {
    header.msg_control = control;
    header.msg_controllen = sizeof(control);
    cmsghdr* rights = CMSG_FIRSTHDR(&header);
    rights->cmsg_len = CMSG_LEN(sizeof(int));
    rights->cmsg_level = SOL_SOCKET;
    rights->cmsg_type = SCM_RIGHTS;
    memcpy(CMSG_DATA(rights), &passed_fd, sizeof(int));
  }
  return syscall(SYS_sendmsg, socket, &header, MSG_DONTWAIT | MSG_NOSIGNAL) > 0;
}

bool IsConnected(const Process& process) {
  const int socket = process.socket.Get();
  char byte = 0;
  return socket >= 0 && process.ring_is_shared &&
         syscall(SYS_recvfrom, socket, &byte, 1, MSG_PEEK | MSG_DONTWAIT, nullptr, nullptr) < 0 &&
         errno == EAGAIN;
}

// Returns -1 unless a daemon that this process should believe listens in `dir`.
[[gnu::cold]] int Dial(const abi::RuntimeDirs::Dir& dir, int dir_fd) {
  const int fd = socket(AF_UNIX, SOCK_SEQPACKET | SOCK_NONBLOCK | SOCK_CLOEXEC, 0);
  const sockaddr_un address = abi::SocketAddress(dir.path.text, dir_fd, abi::kClientSocket);
  ucred peer{};
  socklen_t size = sizeof(peer);
  if (fd >= 0 && syscall(SYS_connect, fd, &address, sizeof(address)) == 0 &&
      getsockopt(fd, SOL_SOCKET, SO_PEERCRED, &peer, &size) == 0 &&
      (!dir.personal || peer.uid == geteuid() || peer.uid == 0)) {
    return fd;
  }
  Close(fd);
  return -1;
}

bool ReadNotice(int dir_fd, abi::Notice& notice) {
  return ReadSmallFile(dir_fd, abi::kNoticeFile, &notice, sizeof(notice)) == sizeof(notice);
}

int64_t TimeNamespaceOffsetNs() {
  char text[128] = {};  // starts "monotonic SECONDS NANOSECONDS"
  ReadSmallFile(AT_FDCWD, "/proc/self/timens_offsets", text, sizeof(text) - 1);
  char* rest = text + strcspn(text, " ");
  const int64_t seconds = strtoll(rest, &rest, 10);
  return seconds * 1'000'000'000 + strtoll(rest, nullptr, 10);
}

// Turns the last daemon's gates back into guesses, for the next one's notice to overrule.
void ForgetLastDaemon(Process& process) {
  abi::Store(process.control->header.policy_is_set, 0);
  for (uint32_t category = 0; category < process.category_count; ++category) {
    const bool on = abi::Load(process.gates[category]) >= TRACER_ABI_GATE_GUESSED_ON;
    abi::Store(process.gates[category], on ? TRACER_ABI_GATE_GUESSED_ON : TRACER_ABI_GATE_UNSET);
  }
}

// Offers the ring over `process.socket`. `ring_is_ours` is false before the first ring and after
// a fork. Returns whether the process has a ring of its own afterwards.
[[gnu::cold]] bool Offer(Process& process, int dir_fd, bool ring_is_ours) {
  abi::Notice notice;
  if (!ReadNotice(dir_fd, notice)) {
    process.socket.Reset();
    return ring_is_ours;
  }
  // A program may have closed our descriptors. That matters only once another daemon needs one.
  const bool held = ring_is_ours && abi::Load(process.control->header.holder) == notice.instance;
  if (!held && (!ring_is_ours || process.ring_fd.Get() < 0)) {
    if (!ReplaceRing(process, /*shared=*/true)) {
      Send(process.socket.Get(), abi::MessageType::kHello, 0);  // so that `status` can say why
      return ring_is_ours;
    }
    if (ring_is_ours) InterruptWriters(process);
    if (notice.clock == abi::Clock::kMonotonic) {
      process.time_namespace_offset_ns = TimeNamespaceOffsetNs();
    }
    abi::Store(process.control->header.clock, notice.clock);
    abi::Store(process.clock, notice.clock);
  }
  if (!held) ForgetLastDaemon(process);
  TRACER_TEST_POINT("before_hello");
  if (!Send(process.socket.Get(), abi::MessageType::kHello, process.control->header.ring_id,
            held ? -1 : process.ring_fd.Get())) {
    process.socket.Reset();
  }
  TRACER_TEST_POINT("after_hello");
  // A session that started since the first reading may not have seen the hello.
  ReadNotice(dir_fd, notice);
  process.guess = notice.policy;
  GuessGates(process);
  return true;
}

[[gnu::cold]] bool Connect(Process& process, bool ring_is_ours) {
  process.socket.Reset();
  abi::Store(process.local->next_poll_ns, ClockNs(CLOCK_MONOTONIC_COARSE) + kPollIntervalNs);
  for (size_t i = 0; i < process.runtime_dirs.count && process.socket.Get() < 0; ++i) {
    const abi::RuntimeDirs::Dir& dir = process.runtime_dirs.dirs[i];
    const int dir_fd = Open(AT_FDCWD, dir.path.text, O_PATH | O_DIRECTORY);
    if (dir_fd < 0) continue;
    process.socket.Reset(Dial(dir, dir_fd));
    if (process.socket.Get() >= 0) ring_is_ours = Offer(process, dir_fd, ring_is_ours);
    Close(dir_fd);
  }
  return ring_is_ours;
}

[[gnu::noinline]] bool Start(Process& process) {
  const Lock lock(process);
  if (process.local->pid != 0) return true;
  if (InVforkChild(process)) return false;
  if (process.control == nullptr) ReadEnvironment(process);
  if (!StartLanes(process)) return false;
  if (!Connect(process, /*ring_is_ours=*/false)) {
    if (!ReplaceRing(process, /*shared=*/false)) return false;
    GuessGates(process);
  }
  abi::Store(process.local->pid, process.local->owner = getpid());
  return true;
}

[[gnu::noinline]] void Poll(Process& process, int64_t now) {
  const Lock lock(process, Lock::kOnlyIfFree);
  if (!lock.held()) return;
  abi::Store(process.local->next_poll_ns, now + kPollIntervalNs);
  if (InVforkChild(process)) return;
  if (!IsConnected(process)) Connect(process, /*ring_is_ours=*/true);
  SweepLanes(process, kLanesSweptPerPoll);
}

}  // namespace

Process* ReadyProcess() {
  Process* process = FindProcess();
  if (process == nullptr) return nullptr;
  return abi::Load(process->local->pid) != 0 || Start(*process) ? process : nullptr;
}

void PollIfDue(Process& process) {
  const int64_t now = ClockNs(CLOCK_MONOTONIC_COARSE);
  if (now >= abi::Load(process.local->next_poll_ns)) Poll(process, now);
}

[[gnu::cold]] int ConnectAgain(Process& process) {
  const Lock lock(process);
  if (InVforkChild(process)) return -1;
  if (!IsConnected(process)) Connect(process, /*ring_is_ours=*/true);
  int socket = -1;
  for (size_t i = 0; i < process.runtime_dirs.count && socket < 0; ++i) {
    const abi::RuntimeDirs::Dir& dir = process.runtime_dirs.dirs[i];
    const int dir_fd = Open(AT_FDCWD, dir.path.text, O_PATH | O_DIRECTORY);
    if (dir_fd >= 0) socket = Dial(dir, dir_fd);
    Close(dir_fd);
  }
  return socket;
}

void Nudge(Process& process) {
  if (!Send(process.socket.Get(), abi::MessageType::kNudge, 0) && errno != EAGAIN) {
    abi::Store(process.local->next_poll_ns, 0);
  }
}

}  // namespace tracer::client
