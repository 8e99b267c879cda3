#include "daemon/capture/replies.h"

#include <poll.h>

#include "base/worker.h"
#include "client/abi/capture.h"
#include "client/abi/ring.h"

namespace tracer::daemon {
namespace {

using abi::CaptureResult;

CaptureResult ResultOf(const absl::Status& status) {
  switch (status.code()) {
    case absl::StatusCode::kOk:
      return CaptureResult::kOk;
    case absl::StatusCode::kPermissionDenied:
      return CaptureResult::kRefused;
    case absl::StatusCode::kFailedPrecondition:
      return CaptureResult::kEmpty;
    case absl::StatusCode::kInvalidArgument:
      return CaptureResult::kInvalid;
    default:
      return CaptureResult::kFailed;
  }
}

bool Send(int socket, CaptureResult result, uint64_t lost, std::string_view body, bool wait) {
  abi::CaptureReply head{abi::kMessageMagic, abi::kRingVersion, result, lost};
  iovec parts[] = {{&head, sizeof(head)}, {const_cast<char*>(body.data()), body.size()}};
  const msghdr message{.msg_iov = parts, .msg_iovlen = 2};
  while (sendmsg(socket, &message, MSG_NOSIGNAL | MSG_DONTWAIT) < 0) {
    if (errno != EAGAIN || !wait) return false;
    pollfd writable{socket, POLLOUT};
    poll(&writable, 1, -1);
  }
  return true;
}

}  // namespace

void SendResult(int socket, const absl::Status& status) {
  if (!Send(socket, ResultOf(status), 0, std::string(status.message().substr(0, 255)),
            /*wait=*/false))
    shutdown(socket, SHUT_RDWR);
}

void SendTrace(int socket, storage::SessionInfo info, std::shared_ptr<storage::SourceFiles> files,
               const v1::SaveRequest& request) {
  YieldToTheDrain();
  uint64_t lost = 0;
  const absl::StatusOr<storage::Source> source =
      storage::Source::OfSession(std::move(info), std::move(files));
  const absl::Status status =
      !source.ok() ? source.status()
                   : query::Save(*source, request, [&](const v1::SaveResponse& response) {
                       lost = response.coverage().dropped() + response.coverage().evicted();
                       for (size_t at = 0; at == 0 || at < response.data().size();
                            at += abi::kMostReplyBytes) {
                         const std::string_view part =
                             std::string_view(response.data()).substr(at, abi::kMostReplyBytes);
                         if (!Send(socket, CaptureResult::kPending, 0, part, /*wait=*/true))
                           return absl::CancelledError();
                       }
                       return absl::OkStatus();
                     });
  const std::string message(absl::IsFailedPrecondition(status) ? "the capture holds no events"
                                                               : status.message().substr(0, 255));
  Send(socket, ResultOf(status), lost, message, /*wait=*/true);
}

}  // namespace tracer::daemon
