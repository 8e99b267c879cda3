#include "cli/source.h"

#include <algorithm>

#include "absl/strings/match.h"
#include "base/text.h"
#include "cli/output.h"
#include "cli/times.h"

namespace tracer::cli {
namespace {

bool IsPath(const std::string& text) {
  return absl::StrContains(text, '/') || absl::EndsWithIgnoreCase(text, ".trace") || text == "." ||
         text == "..";
}

template <typename Response>
query::Sink<Response> WithProgress(const query::Sink<Response>& sink) {
  return [&sink](const Response& response) {
    ShowProgress(response.progress());
    return sink(response);
  };
}

}  // namespace

absl::StatusOr<Source> Source::Open(const Invocation& invocation) {
  Source source;
  const std::vector<std::string>& names = invocation.sources;
  if (!names.empty() && std::ranges::all_of(names, IsPath)) {
    RaiseOpenFileLimit();
    ASSIGN_OR_RETURN(storage::Source files, storage::Source::Open(names));
    source.files_ = std::make_unique<storage::Source>(std::move(files));
  } else if (names.size() > 1) {
    return absl::InvalidArgumentError(
        "give one session, or only paths. A path has a / or ends in .trace.");
  } else {
    const std::string name = invocation.session();
    source.scope_.set_session(ValidUtf8(name));
    absl::StatusOr<std::unique_ptr<Daemon>> daemon = Daemon::Find();
    if (!names.empty() && access(name.c_str(), F_OK) == 0) {
      const auto listed = daemon.ok() ? (*daemon)->List().value_or(v1::ListSessionsResponse())
                                      : v1::ListSessionsResponse();
      if (std::ranges::count(listed.sessions(), name, &v1::Session::name) +
              std::ranges::count(listed.snapshots(), name, &v1::Snapshot::name) ==
          0) {
        return absl::NotFoundError(
            absl::StrCat("there is no session \"", name,
                         "\". To read a .trace file or a directory, write ./", name));
      }
    }
    ASSIGN_OR_RETURN(source.daemon_, std::move(daemon));
  }
  ASSIGN_OR_RETURN(*source.scope_.mutable_from(), source.Resolve(invocation.from));
  ASSIGN_OR_RETURN(*source.scope_.mutable_to(), source.Resolve(invocation.to));
  *source.scope_.mutable_selection() = invocation.flags.selection;
  return source;
}

absl::StatusOr<v1::TimePoint> Source::Resolve(const TimeFlag& time) const {
  if (!time.time_of_day_ns) return time.point;
  v1::Scope last_moment;  // the cheapest answer that has the trace's extent
  last_moment.set_session(scope_.session());
  last_moment.mutable_from()->set_before_end_ns(0);
  ASSIGN_OR_RETURN(const v1::Info info, Info(last_moment));
  const int64_t start_ns = info.coverage().start_unix_ns();
  ASSIGN_OR_RETURN(const int64_t ns,
                   ResolveTimeOfDay(*time.time_of_day_ns, start_ns, start_ns + info.end_ns()));
  v1::TimePoint point;
  point.set_unix_ns(ns);
  return point;
}

absl::StatusOr<v1::Info> Source::Info(const v1::Scope& scope) const {
  if (daemon_) return daemon_->Info(scope);
  return query::Info(*files_, scope, [](double progress) {
    ShowProgress(progress);
    return absl::OkStatus();
  });
}

#define TRACER_ASK(service, Call)                                                                  \
  absl::Status Source::Ask(v1::Call##Request request, const query::Sink<v1::Call##Response>& sink) \
      const {                                                                                      \
    *request.mutable_scope() = scope_;                                                             \
    return daemon_ ? daemon_->Ask(request, WithProgress(sink))                                     \
                   : query::Call(*files_, request, WithProgress(sink));                            \
  }
TRACER_READS(TRACER_ASK)

absl::Status Source::Tail(v1::QueryRequest request,
                          const query::Sink<v1::QueryResponse>& sink) const {
  if (!daemon_)
    return absl::InvalidArgumentError(
        "only a running session can be followed. For files, use `tracectl query --last`.");
  *request.mutable_scope() = scope_;
  return daemon_->Tail(request, sink);
}

absl::StatusOr<v1::Snapshot> Source::TakeSnapshot(const std::string& name) const {
  if (!daemon_)
    return absl::InvalidArgumentError(
        "a snapshot is taken of a session. To cut a file, use `tracectl convert`.");
  v1::TakeSnapshotRequest request;
  *request.mutable_scope() = scope_;
  request.set_name(ValidUtf8(name));
  return daemon_->TakeSnapshot(request);
}

}  // namespace tracer::cli
