#include "daemon/service/server.h"

#include <grpcpp/ext/proto_server_reflection_plugin.h>
#include <grpcpp/grpcpp.h>
#include <grpcpp/server_posix.h>

#include <future>

#include "base/text.h"
#include "daemon/service/messages.h"
#include "query/answers.h"
#include "tracer/v1/tracer.grpc.pb.h"

namespace tracer::daemon {
namespace {

using grpc::ServerContext;

constexpr int kLargestRequestBytes = 256 << 10;

grpc::Status ToGrpc(const absl::Status& status) {
  return {static_cast<grpc::StatusCode>(status.code()), ValidUtf8(std::string(status.message()))};
}

class Api final : public Server, v1::Tracer::Service {
 public:
  Api(Fd socket, const Served& served) : served_(served) {
    grpc_init();  // never undone: gRPC's own shutdown may wait 10 s for its backup poller
    grpc::EnableDefaultHealthCheckService(true);
    grpc::reflection::InitProtoReflectionServerBuilderPlugin();
    grpc::ServerBuilder builder;
    builder.SetMaxReceiveMessageSize(kLargestRequestBytes).RegisterService(this);
    server_ = builder.BuildAndStart();
    server_->GetHealthCheckService()->SetServingStatus(v1::Tracer::service_full_name(), true);
    socket_.emplace(served_.loop, std::move(socket), [this] {
      const int fd = accept4(socket_->fd(), nullptr, nullptr, SOCK_NONBLOCK | SOCK_CLOEXEC);
      if (fd >= 0) grpc::AddInsecureChannelFromFd(server_.get(), fd);
    });
  }

  ~Api() override {
    socket_.reset();
    std::atomic<bool> done = false;
    const std::jthread stopper([&] {
      server_->Shutdown(std::chrono::system_clock::now());
      served_.loop.Call([&done] { done = true; });
    });
    while (!done) served_.loop.RunOnce(-1);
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
    const absl::Status status = WithSession(request->name(), [&](Session& session) {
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
    const absl::Status status = WithSession(request->name(), [&](Session& session) {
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
    if (status.ok()) status = Open(order.scope.session(), order.info, order.files);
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
    return Read(*scope, [&](const storage::Source& source) -> absl::Status {
      ASSIGN_OR_RETURN(*response, query::Info(source, *scope, [context](double /*progress*/) {
        return context->IsCancelled() ? absl::CancelledError() : absl::OkStatus();
      }));
      return absl::OkStatus();
    });
  }

  grpc::Status Save(ServerContext* /*context*/, const v1::SaveRequest* request,
                    grpc::ServerWriter<v1::SaveResponse>* writer) override {
    return Read(request->scope(), [&](const storage::Source& source) {
      return query::Save(source, *request, SinkTo(*writer));
    });
  }

  grpc::Status Query(ServerContext* /*context*/, const v1::QueryRequest* request,
                     grpc::ServerWriter<v1::QueryResponse>* writer) override {
    return Read(request->scope(), [&](const storage::Source& source) {
      return query::Query(source, *request, SinkTo(*writer));
    });
  }

  grpc::Status GetStats(ServerContext* /*context*/, const v1::Scope* scope,
                        grpc::ServerWriter<v1::StatsResponse>* writer) override {
    return Read(*scope, [&](const storage::Source& source) {
      return query::Stats(source, *scope, SinkTo(*writer));
    });
  }

  template <typename Response>
  static query::Sink<Response> SinkTo(grpc::ServerWriter<Response>& writer) {
    return [&writer](const Response& response) {
      return writer.Write(response) ? absl::OkStatus() : absl::CancelledError();
    };
  }

  void List(google::protobuf::RepeatedPtrField<v1::Session>& list) const {
    served_.producers.Sync();
    for (const auto& [name, session] : served_.sessions.all()) {
      list.Add(Describe(*session, served_.producers, served_.snapshots));
    }
  }

  absl::Status WithSession(const std::string& name,
                           const std::function<absl::Status(Session&)>& use) const {
    return served_.loop.Call([&]() -> absl::Status {
      ASSIGN_OR_RETURN(Session* const session, served_.sessions.Find(NameOrDefault(name)));
      return use(*session);
    });
  }

  absl::Status Open(const std::string& name, storage::SessionInfo& info,
                    std::shared_ptr<storage::SourceFiles>& files) const {
    return WithSession(name, [&](Session& session) -> absl::Status {
      if (session.info().running) served_.producers.Sync();
      info = session.CurrentInfo();
      ASSIGN_OR_RETURN(files, served_.readers.Open(session));
      return absl::OkStatus();
    });
  }

  // On a thread of its own, since a thread that yields to the drain can never stop doing so.
  static grpc::Status AtLowPriority(const std::function<absl::Status()>& work) {
    std::future<absl::Status> result = std::async(std::launch::async, [&work] {
      YieldToTheDrain();
      return work();
    });
    return ToGrpc(result.get());
  }

  grpc::Status Read(const v1::Scope& scope,
                    const std::function<absl::Status(const storage::Source&)>& answer) const {
    storage::SessionInfo info;
    std::shared_ptr<storage::SourceFiles> files;
    const absl::Status opened = Open(scope.session(), info, files);
    const bool is_snapshot = absl::IsNotFound(opened) && served_.snapshots.Has(scope.session());
    if (!opened.ok() && !is_snapshot) return ToGrpc(opened);
    return AtLowPriority([&]() -> absl::Status {
      ASSIGN_OR_RETURN(const storage::Source source,
                       is_snapshot
                           ? storage::Source::Open({served_.snapshots.PathOf(scope.session())})
                           : storage::Source::OfSession(std::move(info), std::move(files)));
      return answer(source);
    });
  }

  const Served& served_;
  std::unique_ptr<grpc::Server> server_;
  std::optional<EventLoop::Watch> socket_;
};

}  // namespace

std::unique_ptr<Server> Server::Start(Fd socket, const Served& served) {
  return std::make_unique<Api>(std::move(socket), served);
}

}  // namespace tracer::daemon
