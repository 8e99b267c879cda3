// What a reading verb reads: a session through the daemon, or files with the same code here.
#ifndef CLI_SOURCE_H_
#define CLI_SOURCE_H_

#include <memory>

#include "cli/daemon.h"
#include "cli/verbs.h"

namespace tracer::cli {

class Source {
 public:
  // With the invocation's selection and window.
  static absl::StatusOr<Source> Open(const Invocation& invocation);

  absl::StatusOr<v1::Info> Info() const { return Info(scope_); }

  // These fill in the request's scope.
#define TRACER_ASK(service, Call) \
  absl::Status Ask(v1::Call##Request request, const query::Sink<v1::Call##Response>& sink) const;
  TRACER_READS(TRACER_ASK)
#undef TRACER_ASK
  absl::Status Tail(v1::QueryRequest request, const query::Sink<v1::QueryResponse>& sink) const;

  absl::StatusOr<v1::Snapshot> TakeSnapshot(const std::string& name) const;

 private:
  absl::StatusOr<v1::Info> Info(const v1::Scope& scope) const;
  absl::StatusOr<v1::TimePoint> Resolve(const TimeFlag& time) const;

  // One of the two.
  std::unique_ptr<Daemon> daemon_;
  std::unique_ptr<storage::Source> files_;
  v1::Scope scope_;
};

}  // namespace tracer::cli

#endif  // CLI_SOURCE_H_
