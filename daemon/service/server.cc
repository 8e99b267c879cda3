#include "daemon/service/server.h"

#include <grpcpp/ext/proto_server_reflection_plugin.h>
#include <grpcpp/grpcpp.h>
#include <grpcpp/server_posix.h>

#include "base/text.h"
#include "daemon/service/answers_service.h"
#include "daemon/service/messages.h"
#include "daemon/service/reads.h"
#include "tracer/v1/tracer.grpc.pb.h"

namespace tracer::daemon {
namespace {

using grpc::ServerContext;

constexpr int kLargestRequestBytes = 256 << 10;

class Api final : public Server, v1::Tracer::Service {
 public:
  Api(Fd socket, const Served& served) : served_(served) {
    grpc_init();  // never undone: gRPC's own shutdown may wait 10 s for its backup poller
    grpc::EnableDefaultHealthCheckService(true);
    grpc::reflection::InitProtoReflectionServerBuilderPlugin();
    grpc::ServerBuilder builder;
    builder.SetMaxReceiveMessageSize(kLargestRequestBytes)
        .RegisterService(this)
        .RegisterService(answers_.get());
    server_ = builder.BuildAndStart();
    server_->GetHealthCheckService()->SetServingStatus(v1::Tracer::service_full_name(), true);
    socket_.emplace(served_.loop, std::move(socket), [this] {
      const int fd = accept4(socket_->fd(), nullptr, nullptr, SOCK_NONBLOCK | SOCK_CLOEXEC);
      if (fd >= 0) grpc::AddInsecureChannelFromFd(server_.get(), fd);
    });
  }

  ~Api() override {
    socket_.reset();
    served_.loop.RunDuring([this] { server_->Shutdown(std::chrono::system_clock::now()); });
  }

 private:
  grpc::Status StartSession(ServerContext* /*context*/, const v1::StartSessionRequest* request,
                            v1::Session* response) override {
    return ToGrpc(served_.loop.Call([&]() -> absl::Status {
      ASSIGN_OR_RETURN(const StartOptions options, FromMessage(*request));
      ASSIGN_OR_RETURN(Session* const session, served_.sessions.Start(options));
      *response = Describe(*session, served_.producers, served_.snapshots);
      return absl::OkStatus();
    }));
  }

  grpc::Status StopSession(ServerContext* /*context*/, const v1::SessionName* request,
                           v1::Session* response) override {
    const absl::Status status = WithSession(served_, request->name(), [&](Session& session) {
      RETURN_IF_ERROR(served_.sessions.Stop(session));
      *response = Describe(session, served_.producers, served_.snapshots);
      return absl::OkStatus();
    });
    served_.syncer.Wait();
    served_.snapshots.WaitForAll();
    return ToGrpc(status);
  }

  grpc::Status DeleteSession(ServerContext* /*context*/, const v1::SessionName* request,
                             v1::Session* response) override {
    const absl::Status status = WithSession(served_, request->name(), [&](Session& session) {
      *response = Describe(session, served_.producers, served_.snapshots);
      return served_.sessions.Delete(session);
    });
    served_.syncer.Wait();
    return ToGrpc(status);
  }

  grpc::Status TakeSnapshot(ServerContext* /*context*/, const v1::TakeSnapshotRequest* request,
                            v1::Snapshot* response) override {
    Snapshots::Order order{.scope = request->scope(), .name = request->name()};
    absl::Status status = order.name.empty() ? absl::OkStatus() : CheckName(order.name);
    if (status.ok() &&
        served_.loop.Call([&] { return served_.sessions.all().contains(order.name); })) {
      status = absl::AlreadyExistsError("a session has that name. Choose another.");
    }
    if (status.ok()) status = OpenSession(served_, order.scope.session(), order.info, order.files);
    if (!status.ok()) return ToGrpc(status);
    order.info.snapshot = {
        .session = order.info.name, .cause = "asked for", .wall_ns = ClockNs(CLOCK_REALTIME)};
    return AtLowPriority([&]() -> absl::Status {
      ASSIGN_OR_RETURN(const Snapshots::Entry entry, served_.snapshots.Take(std::move(order)));
      *response = Describe(entry);
      return absl::OkStatus();
    });
  }

  grpc::Status DeleteSnapshot(ServerContext* /*context*/, const v1::SessionName* request,
                              v1::Snapshot* response) override {
    const absl::StatusOr<Snapshots::Entry> entry = served_.snapshots.Delete(request->name());
    if (entry.ok()) *response = Describe(*entry);
    return ToGrpc(entry.status());
  }

  grpc::Status ListSessions(ServerContext* /*context*/, const v1::ListSessionsRequest* /*request*/,
                            v1::ListSessionsResponse* response) override {
    served_.loop.Call([&] { List(*response->mutable_sessions()); });
    for (const Snapshots::Entry& entry : served_.snapshots.List())
      *response->add_snapshots() = Describe(entry);
    return grpc::Status::OK;
  }

  grpc::Status GetStatus(ServerContext* /*context*/, const v1::GetStatusRequest* /*request*/,
                         v1::DaemonStatus* response) override {
    *response = served_.identity;
    std::vector<ClientStatus> clients = served_.loop.Call([&] {
      List(*response->mutable_sessions());
      for (const std::string& problem : served_.sessions.problems()) {
        response->add_problems(ValidUtf8(problem));
      }
      return served_.producers.Statuses();
    });
    AddClients(std::move(clients), *response);
    return grpc::Status::OK;
  }

  grpc::Status GetInfo(ServerContext* context, const v1::Scope* scope,
                       v1::Info* response) override {
    return Read(served_, *scope, [&](const storage::Source& source) -> absl::Status {
      ASSIGN_OR_RETURN(*response, query::Info(source, *scope, [context](double /*progress*/) {
        return context->IsCancelled() ? absl::CancelledError() : absl::OkStatus();
      }));
      return absl::OkStatus();
    });
  }

  TRACER_FILE_CALLS(TRACER_SERVE)

  void List(google::protobuf::RepeatedPtrField<v1::Session>& list) const {
    served_.producers.Sync();
    for (const auto& [name, session] : served_.sessions.all()) {
      list.Add(Describe(*session, served_.producers, served_.snapshots));
    }
  }

  const Served& served_;
  std::unique_ptr<grpc::Service> answers_ = MakeAnswersService(served_);
  std::unique_ptr<grpc::Server> server_;
  std::optional<EventLoop::Watch> socket_;
};

}  // namespace

std::unique_ptr<Server> Server::Start(Fd socket, const Served& served) {
  return std::make_unique<Api>(std::move(socket), served);
}

}  // namespace tracer::daemon
