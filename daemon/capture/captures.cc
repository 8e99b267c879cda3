#include "daemon/capture/captures.h"

#include <fcntl.h>

#include <filesystem>

#include "absl/strings/str_split.h"
#include "base/text.h"
#include "daemon/capture/replies.h"
#include "daemon/ingest/disposal.h"

namespace tracer::daemon {
namespace {

constexpr uint64_t kDefaultBytes = 64 << 20;
constexpr size_t kMostPerUser = 256;
constexpr size_t kMostUnanswered = 16;

std::vector<std::string> Categories(const abi::CaptureRequest& request) {
  std::vector<std::string> list =
      absl::StrSplit(CopyLabel(request.categories), ',', absl::SkipWhitespace());
  for (std::string& category : list) absl::StripAsciiWhitespace(&category);
  return list;
}

bool IsBusy(const std::future<void>& writing) {
  return writing.valid() && writing.wait_for(std::chrono::seconds(0)) != std::future_status::ready;
}

}  // namespace

// Hidden, so that a reader of the data directory does not take captures for sessions.
Captures::Captures(const std::string& data_dir, SessionContext& context, Producers& producers,
                   uint64_t bytes_per_user)
    : directory_(data_dir + "/.captures"),
      context_(context),
      producers_(producers),
      bytes_per_user_(bytes_per_user) {
  std::error_code ignored;
  std::filesystem::remove_all(directory_, ignored);
}

Captures::~Captures() {
  for (auto& [id, capture] : captures_) shutdown(capture.socket.get(), SHUT_RDWR);
  for (auto& [id, capture] : captures_) Discard(capture);
}

void Captures::OnRequest(Listener::ConnectionId connection, const ucred& peer, int socket,
                         const abi::CaptureRequest& request) {
  Capture& capture = captures_.try_emplace(connection, Capture{peer}).first->second;
  if (!capture.socket.valid()) capture.socket = Fd(fcntl(socket, F_DUPFD_CLOEXEC, 0));
  if (capture.requests.size() == kMostUnanswered || !capture.socket.valid()) {
    shutdown(socket, SHUT_RDWR);
  } else {
    capture.requests.push_back(request);
  }
}

void Captures::OnClosed(Listener::ConnectionId connection) {
  const auto found = captures_.find(connection);
  if (found == captures_.end()) return;
  found->second.closed = true;
  shutdown(found->second.socket.get(), SHUT_RDWR);
}

void Captures::Serve() {
  for (auto entry = captures_.begin(); entry != captures_.end();) {
    Capture& capture = entry->second;
    while (!capture.closed && !capture.requests.empty() && !IsBusy(capture.writing)) {
      const abi::CaptureRequest request = capture.requests.front();
      capture.requests.pop_front();
      const abi::MessageType type = request.head.type;
      const absl::Status status =
          request.head.version > abi::kRingVersion
              ? absl::PermissionDeniedError("the client is newer than tracerd. Upgrade tracerd")
          : type == abi::MessageType::kCaptureStart ? Start(capture, request)
          : capture.session == nullptr ? absl::InvalidArgumentError("the capture has not started")
          : type == abi::MessageType::kCaptureStop ? Stop(capture, request)
                                                   : StartWriting(capture, request);
      if (type != abi::MessageType::kCaptureWrite || !status.ok())
        SendResult(capture.socket.get(), status);
    }
    if (capture.closed && !IsBusy(capture.writing)) {
      Discard(capture);
      entry = captures_.erase(entry);
    } else {
      ++entry;
    }
  }
}

absl::Status Captures::Start(Capture& capture, const abi::CaptureRequest& request) {
  if (capture.session != nullptr)
    return absl::InvalidArgumentError("the capture has started already");
  const uint64_t bytes =
      request.max_bytes == 0
          ? std::clamp(bytes_per_user_, storage::kSmallestMaxBytes, kDefaultBytes)
          : request.max_bytes;
  if (bytes < storage::kSmallestMaxBytes)
    return absl::InvalidArgumentError("the size limit must be at least 256 KiB");
  uint64_t left = bytes_per_user_;
  size_t count = 0;
  for (const auto& [id, other] : captures_) {
    if (other.peer.uid != capture.peer.uid || other.session == nullptr) continue;
    // The answer to this request must not depend on whether one just closed has been tidied yet.
    if (other.closed && !IsBusy(other.writing)) continue;
    left -= std::min(left, other.session->info().limits.max_bytes);
    ++count;
  }
  if (count >= kMostPerUser || bytes > left) {
    return absl::PermissionDeniedError(
        absl::StrFormat("this user has %d captures, of at most %d, and %s of budget left "
                        "(--max-capture-bytes-per-user)",
                        count, kMostPerUser, FormatBytes(left)));
  }
  RETURN_IF_ERROR(MakeDirectories(directory_, 0700));
  ASSIGN_OR_RETURN(capture.session, Session::Create(absl::StrCat(directory_, "/", ++started_),
                                                    "capture", context_, /*durable=*/false));
  absl::Status status =
      capture.session->Start({.categories = Categories(request)}, {.max_bytes = bytes}, {});
  if (status.ok())
    status = producers_.JoinOne(*capture.session, capture.peer, request.head.ring_id);
  if (!status.ok()) std::exchange(capture.session, nullptr)->store().Remove();
  return status;
}

absl::Status Captures::Stop(Capture& capture, const abi::CaptureRequest& request) {
  Session& session = *capture.session;
  if (!session.info().running) return absl::OkStatus();
  capture.window.to_ns = std::max<int64_t>(session.time().ToNsClamped(request.tick), 0);
  producers_.Sync(&session);
  producers_.Leave(session);
  return session.Stop();
}

absl::Status Captures::StartWriting(Capture& capture, const abi::CaptureRequest& request) {
  Session& session = *capture.session;
  if (session.info().running) return absl::InvalidArgumentError("the capture has not been stopped");
  if (!v1::SaveRequest::Format_IsValid(static_cast<int>(request.format)))
    return absl::InvalidArgumentError("tracerd does not know that format");
  v1::SaveRequest save;
  save.set_format(static_cast<v1::SaveRequest::Format>(request.format));
  save.mutable_scope()->mutable_to()->set_after_start_ns(capture.window.to_ns);
  for (const std::string& category : Categories(request))
    save.mutable_scope()->mutable_selection()->add_categories(category);
  auto files = std::make_shared<storage::SourceFiles>();
  ASSIGN_OR_RETURN(files->files, session.store().OpenSegments());
  capture.writing = std::async(std::launch::async, SendTrace, capture.socket.get(),
                               session.CurrentInfo(), std::move(files), std::move(save));
  return absl::OkStatus();
}

void Captures::Discard(Capture& capture) {
  capture.writing = {};
  if (capture.session != nullptr) {
    producers_.Leave(*capture.session);
    capture.session->store().Remove();
  }
  std::vector<Fd> socket;
  socket.push_back(std::move(capture.socket));
  CloseElsewhere(std::move(socket), nullptr);
}

}  // namespace tracer::daemon
