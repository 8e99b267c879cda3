#include "daemon/session/sessions.h"

#include <algorithm>
#include <filesystem>

#include "absl/strings/str_join.h"
#include "client/abi/test_point.h"
#include "daemon/session/log.h"
#include "daemon/session/policy.h"

namespace tracer::daemon {
namespace {

constexpr size_t kMostSessions = 256;
constexpr int64_t kBetweenComplaintsNs = 60'000'000'000;

}  // namespace

Sessions::Sessions(const std::string& data_dir, std::string runtime_dir, uint64_t instance,
                   SessionContext& context, Producers& producers, Snapshots& snapshots)
    : directory_(data_dir + "/sessions"),
      runtime_dir_(std::move(runtime_dir)),
      instance_(instance),
      context_(context),
      producers_(producers),
      snapshots_(snapshots) {}

absl::Status Sessions::Recover() {
  RETURN_IF_ERROR(MakeDirectories(directory_, 0700));
  std::error_code error;
  for (const auto& entry : std::filesystem::directory_iterator(directory_, error)) {
    const std::string name = entry.path().filename();
    if (name.starts_with(".deleted-")) std::filesystem::remove_all(entry.path(), error);
    if (!CheckName(name).ok()) continue;
    absl::StatusOr<std::unique_ptr<Session>> session = Session::Recover(entry.path(), context_);
    if (!session.ok()) {
      problems_.push_back(absl::StrCat("session ", name, ": ", session.status().message()));
      continue;
    }
    (*session)->store().info().name = name;
    if ((*session)->info().running) producers_.Join(**session);
    sessions_[name] = *std::move(session);
  }
  std::ranges::move(snapshots_.Recover(), std::back_inserter(problems_));
  for (const auto& [name, session] : sessions_) {
    if (!session->info().running) session->OrderDueSnapshots(snapshots_);
  }
  return Publish();
}

absl::Status Sessions::Publish(Session* starting) {
  std::vector<Session*> running = producers_.sessions();
  if (starting != nullptr) running.push_back(starting);
  return PublishNotice(runtime_dir_, {instance_, context_.clock.kind(), 0, PolicyFor(running)});
}

absl::StatusOr<Session*> Sessions::Find(const std::string& name) const {
  if (const auto found = sessions_.find(name); found != sessions_.end()) return found->second.get();
  RETURN_IF_ERROR(CheckName(name));
  const std::string known = absl::StrJoin(
      sessions_, ", ", [](std::string* out, const auto& entry) { *out += entry.first; });
  return absl::NotFoundError(absl::StrCat(
      "there is no session or snapshot \"", name, "\". ",
      known.empty() ? "Start one with `tracectl start`." : "There are: " + known.substr(0, 1000)));
}

absl::StatusOr<Session*> Sessions::Start(const StartOptions& options) {
  RETURN_IF_ERROR(Check(options));
  const std::string& name = options.name;
  Session* session = Find(name).value_or(nullptr);
  if (session != nullptr && options.if_exists == StartOptions::kFail) {
    return absl::AlreadyExistsError(absl::StrCat(
        "session \"", name, session->info().running ? "\" is already running" : "\" exists",
        ". Add --resume to keep its data and go on, or --replace to delete it and start again."));
  }
  if (session == nullptr && snapshots_.Has(name)) {
    return absl::AlreadyExistsError(
        absl::StrCat("\"", name, "\" is the name of a snapshot. Choose another."));
  }
  const bool was_running = session != nullptr && session->info().running;
  if ((!was_running && producers_.sessions().size() >= kMostRunning) ||
      (session == nullptr && sessions_.size() >= kMostSessions)) {
    return absl::ResourceExhaustedError(
        absl::StrFormat("the limit is %d sessions, %d of them running. Stop or delete one.",
                        kMostSessions, kMostRunning));
  }
  if (was_running && !Changes(options, session->info())) return session;
  if (was_running) RETURN_IF_ERROR(Stop(*session));
  if (session != nullptr && options.if_exists == StartOptions::kReplace) {
    RETURN_IF_ERROR(Delete(*std::exchange(session, nullptr)));
  }

  const bool is_new = session == nullptr;
  if (is_new) {
    const std::string directory = absl::StrCat(directory_, "/", name);
    std::error_code error;
    if (std::filesystem::exists(directory, error)) {
      return absl::FailedPreconditionError(absl::StrCat(
          directory, " holds data that this daemon cannot open; `tracectl status` says why."));
    }
    ASSIGN_OR_RETURN(std::unique_ptr<Session> created, Session::Create(directory, name, context_));
    session = (sessions_[name] = std::move(created)).get();
    TRACER_TEST_POINT("session_created");
  }
  const storage::SessionInfo& old = session->info();
  producers_.Sync();  // so that no earlier drop is taken for one of this session's
  absl::Status status =
      session->Start(options.selection.value_or(old.selection),
                     {options.max_bytes.value_or(is_new ? kDefaultMaxBytes : old.limits.max_bytes),
                      options.max_age_ns.value_or(old.limits.max_age_ns), options.duration_ns},
                     options.rules.value_or(old.rules));
  TRACER_TEST_POINT("session_started");
  if (status.ok()) status = Publish(session);
  if (!status.ok()) {
    session->Stop().IgnoreError();
    if (is_new) Delete(*session).IgnoreError();
    return status;
  }
  producers_.Join(*session);
  Log(LOG_INFO, absl::StrCat("session ", name, " started"));
  return session;
}

absl::Status Sessions::Stop(Session& session) {
  if (!session.info().running) return absl::OkStatus();
  producers_.Sync();
  producers_.DrainBusy();  // notices the deaths so far
  // First, or a restart would find it running with no streams, and store records again.
  absl::Status status = session.Stop();
  TRACER_TEST_POINT("session_stopped");
  producers_.Leave(session);
  session.store().SealAll();
  session.OrderDueSnapshots(snapshots_);
  Publish().IgnoreError();  // a stale notice only makes new processes record for a moment
  Log(LOG_INFO, absl::StrCat("session ", session.info().name, " stopped"));
  return status;
}

absl::Status Sessions::Delete(Session& session) {
  const std::string name = session.info().name;
  if (session.info().running) {
    return absl::FailedPreconditionError(absl::StrCat(
        "session \"", name, "\" is running. Stop it first, with `tracectl stop ", name, "`."));
  }
  session.store().Remove();
  sessions_.erase(name);
  return absl::OkStatus();
}

int64_t Sessions::Poll() {
  const uint64_t tick = context_.clock.Now();
  const bool clock_was_reset = tick < std::exchange(polled_tick_, tick);
  int64_t next_ns = storage::kMaxTimeNs;
  for (Session* session : std::vector(producers_.sessions())) {
    if (clock_was_reset) {
      producers_.Leave(*session);
      session->RestartClock();
      producers_.Join(*session);
    }
    session->Poll();
    if (!session->problem().empty() && ClockNs(CLOCK_MONOTONIC) >= next_complaint_ns_) {
      next_complaint_ns_ = ClockNs(CLOCK_MONOTONIC) + kBetweenComplaintsNs;
      Log(LOG_WARNING, absl::StrCat("session ", session->info().name,
                                    " is losing records: ", session->problem()));
    }
    if (session->SnapshotIsDue()) {
      producers_.Sync();
      session->OrderDueSnapshots(snapshots_);
    }
    if (session->RemainingNs() <= 0) Stop(*session).IgnoreError();
    next_ns = std::min(next_ns, session->RemainingNs());
  }
  return next_ns;
}

void Sessions::Suspend() {
  producers_.Sync();
  producers_.DrainBusy();  // retires the rings of processes that have ended
  for (Session* session : producers_.sessions()) {
    session->store().info().end_ns = session->CurrentInfo().end_ns;
    session->store().SaveInfo().IgnoreError();
    session->store().SealAll();
  }
}

}  // namespace tracer::daemon
