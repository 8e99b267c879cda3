#include "cli/daemon.h"

#include <fcntl.h>
#include <grpcpp/create_channel_posix.h>
#include <grpcpp/grpcpp.h>
#include <poll.h>

#include <span>

#include "absl/strings/str_join.h"
#include "client/abi/socket.h"
#include "tracer/v1/answers.grpc.pb.h"
#include "tracer/v1/tracer.grpc.pb.h"

namespace tracer::cli {
namespace {

using Stub = v1::Tracer::Stub;

// A daemon that is alive speaks first, and at once.
constexpr int kGreetingTimeoutMs = 10'000;

absl::Status FromGrpc(const grpc::Status& status) {
  if (status.error_code() == grpc::StatusCode::UNAVAILABLE) {
    return absl::UnavailableError(
        "tracerd ended before it had answered. Start it again, and retry.");
  }
  return {static_cast<absl::StatusCode>(status.error_code()), status.error_message()};
}

class GrpcDaemon final : public Daemon {
 public:
  explicit GrpcDaemon(Fd socket)
      : channel_(grpc::CreateInsecureChannelFromFd("tracerd", socket.release())) {
    grpc_init();  // never undone: gRPC's own shutdown may wait 10 s for its backup poller
  }

  absl::StatusOr<v1::Session> Start(const v1::StartSessionRequest& request) override {
    return Call(&Stub::StartSession, request);
  }
  absl::StatusOr<v1::Session> Stop(const std::string& name) override {
    return Call(&Stub::StopSession, Named(name));
  }
  absl::StatusOr<v1::Session> Delete(const std::string& name) override {
    return Call(&Stub::DeleteSession, Named(name));
  }
  absl::StatusOr<v1::Snapshot> TakeSnapshot(const v1::TakeSnapshotRequest& request) override {
    return Call(&Stub::TakeSnapshot, request);
  }
  absl::StatusOr<v1::Snapshot> DeleteSnapshot(const std::string& name) override {
    return Call(&Stub::DeleteSnapshot, Named(name));
  }
  absl::StatusOr<v1::ListSessionsResponse> List() override {
    return Call(&Stub::ListSessions, v1::ListSessionsRequest());
  }
  absl::StatusOr<v1::DaemonStatus> Status() override {
    return Call(&Stub::GetStatus, v1::GetStatusRequest());
  }
  absl::StatusOr<v1::Info> Info(const v1::Scope& scope) override {
    return Call(&Stub::GetInfo, scope);
  }

#define TRACER_ASK(service, Call)                                                                 \
  absl::Status Ask(const v1::Call##Request& request, const query::Sink<v1::Call##Response>& sink) \
      override {                                                                                  \
    return Stream(&v1::service::Stub::Call, request, sink);                                       \
  }
  TRACER_READS(TRACER_ASK)

  absl::Status Tail(const v1::QueryRequest& request,
                    const query::Sink<v1::QueryResponse>& sink) override {
    return Stream(&v1::Answers::Stub::Tail, request, sink);
  }

 private:
  static v1::SessionName Named(const std::string& name) {
    v1::SessionName request;
    request.set_name(name);
    return request;
  }

  template <typename Request, typename Response>
  absl::StatusOr<Response> Call(grpc::Status (Stub::*method)(grpc::ClientContext*, const Request&,
                                                             Response*),
                                const Request& request) {
    grpc::ClientContext context;
    Response response;
    RETURN_IF_ERROR(FromGrpc((Stub(channel_).*method)(&context, request, &response)));
    return response;
  }

  template <typename Service, typename Method, typename Response>
  absl::Status Stream(Method Service::*method, const auto& request,
                      const query::Sink<Response>& sink) {
    grpc::ClientContext context;
    Service stub(channel_);
    const auto reader = (stub.*method)(&context, request);
    absl::Status status;
    for (Response response; status.ok() && reader->Read(&response);) status = sink(response);
    if (!status.ok()) context.TryCancel();
    status.Update(FromGrpc(reader->Finish()));
    return status;
  }

  std::shared_ptr<grpc::Channel> channel_;
};

ucred PeerOf(const Fd& socket) {
  ucred peer{};
  socklen_t size = sizeof(peer);
  getsockopt(socket.get(), SOL_SOCKET, SO_PEERCRED, &peer, &size);
  return peer;
}

absl::StatusOr<std::unique_ptr<Daemon>> Connect(const std::string& directory, bool personal) {
  ASSIGN_OR_RETURN(Fd fd, ConnectTo(directory, abi::kControlSocket, SOCK_STREAM, personal));
  pollfd greeting{fd.get(), POLLIN};
  if (poll(&greeting, 1, kGreetingTimeoutMs) == 0) {
    return absl::DeadlineExceededError(
        absl::StrFormat("the tracerd in %s (pid %d) has not answered for 10 s. Is it stopped?",
                        directory, PeerOf(fd).pid));
  }
  return std::make_unique<GrpcDaemon>(std::move(fd));
}

}  // namespace

absl::StatusOr<Fd> ConnectTo(const std::string& directory, const char* name, int type,
                             bool personal) {
  const Fd parent(open(directory.c_str(), O_PATH | O_DIRECTORY | O_CLOEXEC));
  const sockaddr_un address = abi::SocketAddress(directory.c_str(), parent.get(), name);
  Fd fd(socket(AF_UNIX, type | SOCK_NONBLOCK | SOCK_CLOEXEC, 0));
  if (connect(fd.get(), reinterpret_cast<const sockaddr*>(&address), sizeof(address)) != 0) {
    if (errno != EACCES || personal) return absl::NotFoundError("");
    return absl::PermissionDeniedError(
        absl::StrCat("you may not use the tracerd in ", directory,
                     ". That takes root, the daemon's own user or its group (tracerd, for the "
                     "service). `tracectl run` "
                     "needs none of them."));
  }
  const uid_t owner = PeerOf(fd).uid;
  if (personal && owner != geteuid() && owner != 0) return absl::NotFoundError("");
  return fd;
}

absl::StatusOr<std::unique_ptr<Daemon>> Daemon::Find() {
  const auto candidates = std::make_unique<abi::RuntimeDirs>();
  candidates->ReadEnvironment();
  std::vector<std::string> tried;
  for (const abi::RuntimeDirs::Dir& dir : std::span(candidates->dirs, candidates->count)) {
    absl::StatusOr<std::unique_ptr<Daemon>> daemon = Connect(dir.path.text, dir.personal);
    if (!absl::IsNotFound(daemon.status())) return daemon;
    tried.emplace_back(dir.path.text);
  }
  return absl::UnavailableError(absl::StrCat(
      "no tracerd is running in ", absl::StrJoin(tried, " or "),
      ". Start one with `tracerd &`, or trace a single command with `tracectl run -- COMMAND`."));
}

absl::StatusOr<std::unique_ptr<Daemon>> Daemon::In(const std::string& runtime_dir) {
  absl::StatusOr<std::unique_ptr<Daemon>> daemon = Connect(runtime_dir, /*personal=*/true);
  if (absl::IsNotFound(daemon.status()))
    return absl::UnavailableError("the private tracerd has ended.");
  return daemon;
}

}  // namespace tracer::cli
