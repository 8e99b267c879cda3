// A connection to tracerd's API.
#ifndef CLI_DAEMON_H_
#define CLI_DAEMON_H_

#include <memory>
#include <string>

#include "base/files.h"
#include "query/answers.h"

namespace tracer::cli {

// Connects to one of a daemon's sockets. NotFound means that no daemon is there, or in a `personal`
// directory none of this user's or root's.
absl::StatusOr<Fd> ConnectTo(const std::string& directory, const char* name, int type,
                             bool personal);

class Daemon {
 public:
  // Looks where clients look. The error says where that was, and what to do.
  static absl::StatusOr<std::unique_ptr<Daemon>> Find();
  static absl::StatusOr<std::unique_ptr<Daemon>> In(const std::string& runtime_dir);

  virtual ~Daemon() = default;

  virtual absl::StatusOr<v1::Session> Start(const v1::StartSessionRequest& request) = 0;
  virtual absl::StatusOr<v1::Session> Stop(const std::string& name) = 0;
  virtual absl::StatusOr<v1::Session> Delete(const std::string& name) = 0;
  virtual absl::StatusOr<v1::Snapshot> TakeSnapshot(const v1::TakeSnapshotRequest& request) = 0;
  virtual absl::StatusOr<v1::Snapshot> DeleteSnapshot(const std::string& name) = 0;
  virtual absl::StatusOr<v1::ListSessionsResponse> List() = 0;
  virtual absl::StatusOr<v1::DaemonStatus> Status() = 0;

  virtual absl::StatusOr<v1::Info> Info(const v1::Scope& scope) = 0;

#define TRACER_ASK(service, Call)                            \
  virtual absl::Status Ask(const v1::Call##Request& request, \
                           const query::Sink<v1::Call##Response>& sink) = 0;
  TRACER_READS(TRACER_ASK)
#undef TRACER_ASK
  virtual absl::Status Tail(const v1::QueryRequest& request,
                            const query::Sink<v1::QueryResponse>& sink) = 0;
};

}  // namespace tracer::cli

#endif  // CLI_DAEMON_H_
