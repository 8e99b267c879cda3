// tracectl's verbs, and what they are given. CommandLine fills in the Invocation and picks one.
#ifndef CLI_VERBS_H_
#define CLI_VERBS_H_

#include <optional>
#include <string>
#include <vector>

#include "base/status.h"
#include "flags/session_flags.h"
#include "tracer/v1/answers.pb.h"

namespace tracer::cli {

// A --from or --to. A time of day becomes a point only once the trace's date is known.
struct TimeFlag {
  v1::TimePoint point;
  std::optional<int64_t> time_of_day_ns;
};

struct Invocation {
  std::vector<std::string> sources;  // a session's name, or paths
  bool json = false;

  SessionFlags flags;
  TimeFlag from;
  TimeFlag to;

  std::string snapshot_name;
  bool resume = false;
  bool replace = false;
  bool names_only = false;
  int32_t pid = 0;

  std::string output;
  bool force = false;
  std::vector<std::string> command;
  std::vector<std::string> adapters;
  bool no_export = false;

  // All but their scopes.
  v1::QueryRequest query;
  v1::StatsRequest stats;
  v1::RanksRequest ranks;
  v1::DiffRequest diff;
  int64_t interval_ns = 1'000'000'000;
  uint64_t frames = 0;
  std::optional<uint64_t> most_rows;

  std::string session() const { return sources.empty() ? "default" : sources.front(); }
};

absl::Status Start(const Invocation& invocation);
absl::Status Stop(const Invocation& invocation);
absl::Status Snapshot(const Invocation& invocation);
absl::Status Delete(const Invocation& invocation);
absl::Status List(const Invocation& invocation);
absl::Status Status(const Invocation& invocation);
absl::Status Env(const Invocation& invocation);
absl::Status Save(const Invocation& invocation);
absl::Status Info(const Invocation& invocation);
absl::Status Query(const Invocation& invocation);
absl::Status Tail(const Invocation& invocation);
absl::Status Stats(const Invocation& invocation);
absl::Status Idle(const Invocation& invocation);
absl::Status Pending(const Invocation& invocation);
absl::Status Ranks(const Invocation& invocation);
absl::Status Sql(const Invocation& invocation);
absl::Status Top(const Invocation& invocation);
absl::Status WriteReport(const Invocation& invocation);

// These return the exit status.
int Doctor(const Invocation& invocation);
int Diff(const Invocation& invocation);
int Run(const Invocation& invocation);

}  // namespace tracer::cli

#endif  // CLI_VERBS_H_
