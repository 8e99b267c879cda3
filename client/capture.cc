// The functions of <tracer/capture.h>.
#include "tracer/capture.h"

#include <poll.h>

#include <algorithm>

#include "client/abi/capture.h"
#include "client/connection.h"
#include "client/record_writer.h"
#include "client/ring_memory.h"

namespace tracer::client {
namespace {

struct State {
  KeptFd socket;
  int32_t pid;
  int32_t unanswered;
  int32_t out_fd;
  uint32_t written;  // of the reply at the head of the queue
  tracer_result failure;
};
static_assert(sizeof(State) <= sizeof(tracer_capture::opaque));
static_assert(static_cast<int>(abi::CaptureResult::kFailed) == TRACER_FAILED);

State& StateOf(tracer_capture& capture) { return *reinterpret_cast<State*>(capture.opaque); }

[[gnu::cold]] tracer_result Fail(tracer_capture& capture, tracer_result result,
                                 const char* message) {
  CopyLabel(capture.message, message);
  return result;
}

[[gnu::cold]] tracer_result DaemonEnded(tracer_capture& capture) {
  StateOf(capture).socket.Reset();
  return Fail(capture, TRACER_NO_DAEMON, "tracerd ended the capture, or has ended itself");
}

bool WaitFor(int fd, short event, int64_t deadline_ns) {
  pollfd wanted{fd, event};
  while (true) {
    const int64_t left_ns = std::max<int64_t>(deadline_ns - ClockNs(CLOCK_MONOTONIC), 0);
    timespec left{left_ns / 1'000'000'000, left_ns % 1'000'000'000};
    const long ready = syscall(SYS_ppoll, &wanted, 1, &left, nullptr, 0);
    if (ready >= 0 || errno != EINTR) return ready != 0;
  }
}

// Returns false if time ran out.
bool PassOn(tracer_capture& capture, const char* data, size_t size, int64_t deadline_ns) {
  State& state = StateOf(capture);
  struct stat status {};
  const bool is_file = syscall(SYS_fstat, state.out_fd, &status) == 0 && S_ISREG(status.st_mode);
  while (state.written < size && state.failure == TRACER_OK) {
    if (!is_file && !WaitFor(state.out_fd, POLLOUT, deadline_ns)) return false;
    // A pipe that is ready takes this much without blocking.
    const size_t part = std::min<size_t>(size - state.written, is_file ? size : PIPE_BUF);
    const long count = syscall(SYS_write, state.out_fd, data + state.written, part);
    if (count >= 0) {
      state.written += count;
    } else if (errno != EINTR && errno != EAGAIN) {
      state.failure = Fail(capture, TRACER_FAILED, strerror(errno));
    }
  }
  return true;
}

[[gnu::cold]] tracer_result Wait(tracer_capture& capture, int timeout_ms) {
  State& state = StateOf(capture);
  const int64_t deadline_ns = ClockNs(CLOCK_MONOTONIC) + int64_t{timeout_ms} * 1'000'000;
  const int socket = state.socket.Get();
  struct {
    abi::CaptureReply head;
    char body[abi::kMostReplyBytes + 1];
  } reply;
  while (state.unanswered > 0) {
    if (!WaitFor(socket, POLLIN, deadline_ns))
      return Fail(capture, TRACER_PENDING, "tracerd has not answered yet");
    const auto receive = [&](size_t size, int flags) {
      return syscall(SYS_recvfrom, socket, &reply, size, flags | MSG_DONTWAIT, nullptr, nullptr);
    };
    const long size = receive(sizeof(reply.head) + abi::kMostReplyBytes, MSG_PEEK) -
                      static_cast<long>(sizeof(reply.head));
    if (size < 0) return DaemonEnded(capture);
    reply.body[size] = '\0';
    const auto result = static_cast<tracer_result>(reply.head.result);
    if (result != TRACER_PENDING) {
      if (state.failure == TRACER_OK) state.failure = Fail(capture, result, reply.body);
      capture.lost = reply.head.lost;
      --state.unanswered;
    } else if (!PassOn(capture, reply.body, size, deadline_ns)) {
      return Fail(capture, TRACER_PENDING, "the descriptor takes no more yet");
    }
    state.written = 0;
    receive(0, 0);
    if (state.unanswered > 0 && result == TRACER_PENDING &&
        ClockNs(CLOCK_MONOTONIC) > deadline_ns) {
      return Fail(capture, TRACER_PENDING, "the trace is still being written");
    }
  }
  state.out_fd = -1;
  const tracer_result result = state.failure;
  state.failure = TRACER_OK;
  return result;
}

bool IsOpen(tracer_capture* capture) {
  if (capture == nullptr) return false;
  const bool open = StateOf(*capture).pid == getpid() && StateOf(*capture).socket.Get() >= 0;
  if (!open) Fail(*capture, TRACER_INVALID, "this process has no such capture");
  return open;
}

[[gnu::cold]] tracer_result Ask(tracer_capture& capture, abi::MessageType type,
                                abi::CaptureRequest request, const char* categories,
                                int timeout_ms) {
  if (categories != nullptr && strlen(categories) >= sizeof(request.categories)) {
    return Fail(capture, TRACER_INVALID, "the list of categories is longer than 1,023 bytes");
  }
  State& state = StateOf(capture);
  const Process& process = *this_process;
  request.head = {abi::kMessageMagic, abi::kRingVersion, type, process.ring().header().ring_id};
  request.tick = Now(process);
  CopyLabel(request.categories, categories);
  if (syscall(SYS_sendto, state.socket.Get(), &request, sizeof(request),
              MSG_DONTWAIT | MSG_NOSIGNAL, nullptr, 0) < 0) {
    return DaemonEnded(capture);
  }
  ++state.unanswered;
  return Wait(capture, timeout_ms);
}

}  // namespace
}  // namespace tracer::client

using namespace tracer::client;  // NOLINT(google-build-using-namespace): C functions are global
using tracer::abi::MessageType;

[[gnu::cold]] tracer_result tracer_capture_start(tracer_capture* capture, const char* categories,
                                                 uint64_t max_bytes, int timeout_ms) {
  if (capture == nullptr) return TRACER_INVALID;
  const KeepErrno keep_errno;
  *capture = {};
  State& state = StateOf(*capture) = {.pid = getpid(), .out_fd = -1};
  if (Process* process = ReadyProcess()) state.socket.Reset(ConnectAgain(*process));
  if (state.socket.Get() < 0) {
    return Fail(*capture, TRACER_NO_DAEMON,
                "no tracerd is running. Start one, or run the program under `tracectl run`");
  }
  return Ask(*capture, MessageType::kCaptureStart, {.max_bytes = max_bytes}, categories,
             timeout_ms);
}

[[gnu::cold]] tracer_result tracer_capture_stop(tracer_capture* capture, int timeout_ms) {
  const KeepErrno keep_errno;
  return IsOpen(capture) ? Ask(*capture, MessageType::kCaptureStop, {}, nullptr, timeout_ms)
                         : TRACER_INVALID;
}

[[gnu::cold]] tracer_result tracer_capture_write(tracer_capture* capture, int fd,
                                                 tracer_format format, const char* categories,
                                                 int timeout_ms) {
  const KeepErrno keep_errno;
  if (!IsOpen(capture)) return TRACER_INVALID;
  State& state = StateOf(*capture);
  if (state.out_fd >= 0 && state.unanswered > 0)
    return Fail(*capture, TRACER_INVALID, "a write is under way");
  if (fcntl(fd, F_GETFD) < 0) return Fail(*capture, TRACER_INVALID, "the descriptor is not open");
  state.out_fd = fd;
  return Ask(*capture, MessageType::kCaptureWrite, {.format = static_cast<uint32_t>(format)},
             categories, timeout_ms);
}

[[gnu::cold]] tracer_result tracer_capture_wait(tracer_capture* capture, int timeout_ms) {
  const KeepErrno keep_errno;
  return IsOpen(capture) ? Wait(*capture, timeout_ms) : TRACER_INVALID;
}

void tracer_capture_close(tracer_capture* capture) {
  if (capture == nullptr) return;
  const KeepErrno keep_errno;
  State& state = StateOf(*capture);
  // A forked child may hold the socket too.
  if (state.pid == getpid()) shutdown(state.socket.Get(), SHUT_RDWR);
  state.socket.Reset();
}
