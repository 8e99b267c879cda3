// tracectl status and list.
#include "base/text.h"
#include "cli/daemon.h"
#include "cli/json.h"
#include "cli/output.h"
#include "cli/processes.h"
#include "cli/times.h"
#include "cli/verbs.h"

namespace tracer::cli {
namespace {

constexpr size_t kMostProcessesShown = 50;

std::string DescribeRule(const v1::Rule& rule) {
  const std::string name = rule.name().empty() ? "*" : rule.name();
  const std::string when = rule.kind() == v1::Rule::TRIGGER ? "trigger " + name
                           : rule.kind() == v1::Rule::DEATH
                               ? "a death"
                               : absl::StrCat(name, " over ", Duration(rule.limit_ns()));
  return absl::StrFormat(
      "on %s, keeps %s before and %s after; for each user at most every %s, and %s in all", when,
      Duration(rule.before_ns()), Duration(rule.after_ns()), Duration(rule.min_interval_ns()),
      FormatBytes(rule.max_bytes()));
}

void PrintSessions(const google::protobuf::RepeatedPtrField<v1::Session>& sessions) {
  Table table({"<session", "<state", "<started", "length", "processes", "size", "limit", "records",
               "dropped", "evicted", "gaps"});
  for (const v1::Session& session : sessions) {
    const uint64_t limit = session.limits().max_bytes();
    table.Add({session.name(), session.running() ? "running" : "stopped",
               FormatWallTime(session.start_unix_ns()).substr(0, 19), Duration(session.end_ns()),
               FormatCount(session.processes()), FormatBytes(session.bytes()),
               limit == 0 ? "-" : FormatBytes(limit), FormatCount(session.records()),
               FormatCount(session.dropped()), FormatCount(session.evicted()),
               FormatCount(session.gaps())});
  }
  sessions.empty() ? Print("No sessions. Start one with `tracectl start`.\n") : table.Print();
  for (const v1::Session& session : sessions) {
    if (!session.problem().empty())
      Print(absl::StrCat(session.name(), ": ", Printable(session.problem()), "\n"));
    if (const std::string only = DescribeSelection(session.selection()); !only.empty())
      Print(absl::StrCat(session.name(), ": ", Printable(only), "\n"));
    for (const v1::Rule& rule : session.rules())
      Print(absl::StrCat(session.name(), ": ", Printable(DescribeRule(rule)), "\n"));
    if (session.snapshots_skipped() != 0)
      Print(absl::StrCat(session.name(), ": rate limits skipped ",
                         FormatCount(session.snapshots_skipped(), "snapshot", "snapshots"), "\n"));
  }
}

void PrintSnapshots(const v1::ListSessionsResponse& list) {
  Table table({"<snapshot", "<taken", "length", "size", "<cause"});
  for (const v1::Snapshot& snapshot : list.snapshots()) {
    table.Add({snapshot.name(), FormatWallTime(snapshot.taken_unix_ns()).substr(0, 19),
               Duration(snapshot.to_ns() - snapshot.from_ns()), FormatBytes(snapshot.bytes()),
               snapshot.cause()});
  }
  if (table.size() == 0) return;
  Print("\n");
  table.Print();
}

void PrintClients(const v1::DaemonStatus& status) {
  Table table(ProcessHeadings({"<state", "ring", "dropped", "<note"}));
  for (const v1::DaemonStatus::Client& client : status.clients()) {
    if (table.size() == kMostProcessesShown) break;
    std::string note = client.problem().empty() ? client.process().notice() : client.problem();
    if (note.empty() && client.ring_bytes_needed() != 0) {
      note = absl::StrCat("TRACER_RING_SIZE=\"", FormatBytes(client.ring_bytes_needed()),
                          "\" would have avoided the drops");
    }
    const char* state = client.exited()            ? "exited"
                        : client.recording()       ? "recording"
                        : client.problem().empty() ? "idle"
                                                   : "untraced";
    table.Add(ProcessCells(
        client.process(), {state, client.ring_bytes() == 0 ? "-" : FormatBytes(client.ring_bytes()),
                           FormatCount(client.dropped()), note}));
  }
  Print(absl::StrCat("\n", FormatCount(status.client_count(), "process", "processes"),
                     " connected.\n"));
  if (table.size() != 0) table.Print();
  if (table.size() < static_cast<size_t>(status.clients_size()))
    Print("`tracectl status --json` lists more.\n");
}

}  // namespace

absl::Status List(const Invocation& invocation) {
  ASSIGN_OR_RETURN(const std::unique_ptr<Daemon> daemon, Daemon::Find());
  ASSIGN_OR_RETURN(const v1::ListSessionsResponse list, daemon->List());
  if (invocation.names_only) {
    for (const v1::Session& session : list.sessions()) Print(session.name() + "\n");
    for (const v1::Snapshot& snapshot : list.snapshots()) Print(snapshot.name() + "\n");
    return absl::OkStatus();
  }
  invocation.json ? PrintJson(list) : PrintSessions(list.sessions());
  if (!invocation.json) PrintSnapshots(list);
  return absl::OkStatus();
}

absl::Status Status(const Invocation& invocation) {
  ASSIGN_OR_RETURN(const std::unique_ptr<Daemon> daemon, Daemon::Find());
  ASSIGN_OR_RETURN(const v1::DaemonStatus status, daemon->Status());
  if (invocation.json) {
    PrintJson(status);
    return absl::OkStatus();
  }
  Print(absl::StrFormat("tracerd %s, pid %d, %s clock\nsockets in %s\nsessions in %s\n\n",
                        status.version(), status.pid(), status.clock(),
                        Printable(status.runtime_dir()), Printable(status.data_dir())));
  PrintSessions(status.sessions());
  for (const std::string& problem : status.problems()) Print(Printable(problem) + "\n");
  PrintClients(status);
  return absl::OkStatus();
}

}  // namespace tracer::cli
