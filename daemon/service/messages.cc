#include "daemon/service/messages.h"

#include <algorithm>
#include <functional>

#include "base/text.h"
#include "query/messages.h"

namespace tracer::daemon {
namespace {

constexpr int64_t kSecond = 1'000'000'000;
constexpr size_t kMostClientsListed = 4096;
// Leaves room in a message for the sessions.
constexpr size_t kMostClientBytes = 1 << 20;

}  // namespace

absl::StatusOr<StartOptions> FromMessage(const v1::StartSessionRequest& request) {
  if (!v1::StartSessionRequest::IfExists_IsValid(request.if_exists())) {
    return absl::InvalidArgumentError("if_exists has a value that this daemon does not know.");
  }
  const v1::Limits& limits = request.limits();
  StartOptions options{.name = NameOrDefault(request.name()),
                       .duration_ns = limits.duration_ns(),
                       .if_exists = static_cast<StartOptions::IfExists>(request.if_exists())};
  if (request.has_selection()) options.selection = query::FromMessage(request.selection());
  if (limits.has_max_bytes()) options.max_bytes = limits.max_bytes();
  if (limits.has_max_age_ns()) options.max_age_ns = limits.max_age_ns();
  if (!request.rules().empty()) options.rules.emplace();
  for (const v1::Rule& rule : request.rules()) {
    if (rule.kind() < v1::Rule::TRIGGER || rule.kind() > v1::Rule::SLOW)
      return absl::InvalidArgumentError("a rule has a kind that this daemon does not know.");
    options.rules->push_back({static_cast<storage::Rule::Kind>(rule.kind()), rule.name(),
                              rule.limit_ns(),
                              rule.has_before_ns() ? rule.before_ns() : 10 * kSecond,
                              rule.has_after_ns() ? rule.after_ns() : kSecond,
                              rule.has_min_interval_ns() ? rule.min_interval_ns() : 60 * kSecond,
                              rule.has_max_bytes() ? rule.max_bytes() : 256 << 20});
  }
  return options;
}

v1::Session Describe(Session& session, const Producers& producers, const Snapshots& snapshots) {
  const storage::SessionInfo info = session.CurrentInfo();
  const storage::SessionStore::Totals totals = session.store().totals();
  v1::Session message;
  message.set_name(info.name);
  message.set_running(info.running);
  message.set_start_unix_ns(info.start_wall_ns);
  message.set_end_ns(info.end_ns);
  *message.mutable_selection() = query::ToMessage(info.selection);
  message.mutable_limits()->set_max_bytes(info.limits.max_bytes);
  message.mutable_limits()->set_max_age_ns(info.limits.max_age_ns);
  message.mutable_limits()->set_duration_ns(info.limits.duration_ns);
  message.set_processes(producers.CountFeeding(session));
  message.set_bytes(totals.bytes);
  message.set_records(totals.records);
  message.set_dropped(totals.dropped);
  message.set_evicted(totals.evicted);
  message.set_gaps(std::ranges::count_if(info.losses, &storage::Loss::is_gap));
  message.set_problem(
      ValidUtf8(session.problem().empty() ? snapshots.ProblemOf(info.name) : session.problem()));
  message.set_snapshots_skipped(session.snapshots_skipped());
  for (const storage::Rule& rule : info.rules) {
    v1::Rule& copy = *message.add_rules();
    copy.set_kind(static_cast<v1::Rule::Kind>(rule.kind));
    copy.set_name(rule.name);
    copy.set_limit_ns(rule.limit_ns);
    copy.set_before_ns(rule.before_ns);
    copy.set_after_ns(rule.after_ns);
    copy.set_min_interval_ns(rule.min_interval_ns);
    copy.set_max_bytes(rule.max_bytes);
  }
  return message;
}

v1::Snapshot Describe(const Snapshots::Entry& snapshot) {
  v1::Snapshot message;
  message.set_name(ValidUtf8(snapshot.name));
  message.set_session(ValidUtf8(snapshot.origin.session));
  message.set_cause(ValidUtf8(snapshot.origin.cause));
  message.set_taken_unix_ns(snapshot.origin.wall_ns);
  message.set_start_unix_ns(snapshot.start_wall_ns);
  message.set_from_ns(snapshot.window.from_ns);
  message.set_to_ns(snapshot.window.to_ns);
  message.set_bytes(snapshot.bytes);
  return message;
}

void AddClients(std::vector<ClientStatus> clients, v1::DaemonStatus& status) {
  status.set_client_count(std::ranges::count_if(clients, &ClientStatus::connected));
  std::stable_partition(clients.begin(), clients.end(), std::mem_fn(&ClientStatus::in_trouble));
  clients.resize(std::min(clients.size(), kMostClientsListed));
  size_t bytes = 0;
  for (const ClientStatus& client : clients) {
    v1::DaemonStatus::Client& message = *status.add_clients();
    *message.mutable_process() = query::ToMessage(client.process);
    message.set_exited(client.exited);
    message.set_recording(client.recording);
    message.set_ring_bytes(client.ring_bytes);
    message.set_dropped(client.dropped);
    message.set_ring_bytes_needed(client.ring_bytes_needed);
    message.set_problem(ValidUtf8(client.problem));
    if ((bytes += message.ByteSizeLong()) > kMostClientBytes) break;
  }
}

}  // namespace tracer::daemon
