// How a gRPC thread gets at a session or a snapshot, and answers from it.
#ifndef DAEMON_SERVICE_READS_H_
#define DAEMON_SERVICE_READS_H_

#include <grpcpp/grpcpp.h>

#include "daemon/service/server.h"
#include "query/answers.h"

namespace tracer::daemon {

grpc::Status ToGrpc(const absl::Status& status);

// Runs `use` on the loop's thread.
absl::Status WithSession(const Served& served, const std::string& name,
                         const std::function<absl::Status(Session&)>& use);

// With all that was emitted before the call.
absl::Status OpenSession(const Served& served, const std::string& name, storage::SessionInfo& info,
                         std::shared_ptr<storage::SourceFiles>& files);

// On a thread of its own, since a thread that yields to the drain can never stop doing so.
grpc::Status AtLowPriority(const std::function<absl::Status()>& work);

grpc::Status Read(const Served& served, const v1::Scope& scope,
                  const std::function<absl::Status(const storage::Source&)>& answer);

template <typename Response>
query::Sink<Response> SinkTo(grpc::ServerWriter<Response>& writer) {
  return [&writer](const Response& response) {
    return writer.Write(response) ? absl::OkStatus() : absl::CancelledError();
  };
}

// The handler for one of TRACER_READS, in a service that has `served_`.
#define TRACER_SERVE(service, Call)                                             \
  grpc::Status Call(grpc::ServerContext*, const v1::Call##Request* request,     \
                    grpc::ServerWriter<v1::Call##Response>* writer) override {  \
    return Read(served_, request->scope(), [&](const storage::Source& source) { \
      return query::Call(source, *request, SinkTo(*writer));                    \
    });                                                                         \
  }

}  // namespace tracer::daemon

#endif  // DAEMON_SERVICE_READS_H_
