// tracectl start, stop, snapshot and delete.
#include "base/text.h"
#include "cli/daemon.h"
#include "cli/json.h"
#include "cli/output.h"
#include "cli/source.h"

namespace tracer::cli {
namespace {

absl::Status Report(const Invocation& invocation, const google::protobuf::Message& message,
                    const std::string& text) {
  invocation.json ? PrintJson(message) : Print(text + "\n");
  return absl::OkStatus();
}

std::string DescribeContents(const v1::Session& session) {
  std::string text = absl::StrCat(FormatCount(session.records(), "record", "records"), " in ",
                                  FormatBytes(session.bytes()));
  if (session.dropped() != 0)
    absl::StrAppend(&text, ", ", FormatCount(session.dropped()), " dropped");
  if (session.evicted() != 0)
    absl::StrAppend(&text, ", ", FormatCount(session.evicted()), " evicted");
  if (session.gaps() != 0) absl::StrAppend(&text, ", ", FormatCount(session.gaps(), "gap", "gaps"));
  return text;
}

}  // namespace

absl::Status Start(const Invocation& invocation) {
  ASSIGN_OR_RETURN(v1::StartSessionRequest request, invocation.flags.Request(invocation.session()));
  if (invocation.resume) request.set_if_exists(v1::StartSessionRequest::RESUME);
  if (invocation.replace) request.set_if_exists(v1::StartSessionRequest::REPLACE);
  ASSIGN_OR_RETURN(const std::unique_ptr<Daemon> daemon, Daemon::Find());
  ASSIGN_OR_RETURN(const v1::Session session, daemon->Start(request));
  return Report(
      invocation, session,
      absl::StrFormat("Started \"%s\": %s now; later ones join as they start.", session.name(),
                      FormatCount(session.processes(), "process matches", "processes match")));
}

absl::Status Stop(const Invocation& invocation) {
  ASSIGN_OR_RETURN(const std::unique_ptr<Daemon> daemon, Daemon::Find());
  ASSIGN_OR_RETURN(const v1::Session session, daemon->Stop(invocation.session()));
  if (session.records() + session.dropped() + session.evicted() == 0) {
    Say("the session is empty: no program that it selects emitted anything. `tracectl status` "
        "lists those that are connected.");
  }
  return Report(invocation, session,
                absl::StrFormat("Stopped \"%s\": %s.", session.name(), DescribeContents(session)));
}

absl::Status Snapshot(const Invocation& invocation) {
  ASSIGN_OR_RETURN(const Source source, Source::Open(invocation));
  ASSIGN_OR_RETURN(const v1::Snapshot snapshot, source.TakeSnapshot(invocation.snapshot_name));
  return Report(invocation, snapshot,
                absl::StrFormat("Kept \"%s\": %s, +%s to +%s.", snapshot.name(),
                                FormatBytes(snapshot.bytes()), Duration(snapshot.from_ns()),
                                Duration(snapshot.to_ns())));
}

absl::Status Delete(const Invocation& invocation) {
  ASSIGN_OR_RETURN(const std::unique_ptr<Daemon> daemon, Daemon::Find());
  const absl::StatusOr<v1::Session> deleted = daemon->Delete(invocation.session());
  if (absl::IsNotFound(deleted.status())) {
    const absl::StatusOr<v1::Snapshot> snapshot = daemon->DeleteSnapshot(invocation.session());
    if (snapshot.ok())
      return Report(invocation, *snapshot,
                    absl::StrFormat("Deleted the snapshot \"%s\".", snapshot->name()));
    if (!absl::IsNotFound(snapshot.status())) return snapshot.status();
  }
  ASSIGN_OR_RETURN(const v1::Session session, deleted);
  return Report(invocation, session,
                absl::StrFormat("Deleted \"%s\": %s.", session.name(), DescribeContents(session)));
}

}  // namespace tracer::cli
