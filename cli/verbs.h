// tracectl's verbs, a file each. command_line.cc fills in the Invocation and picks one.
#ifndef CLI_VERBS_H_
#define CLI_VERBS_H_

#include <optional>
#include <string>
#include <vector>

#include "base/status.h"
#include "tracer/v1/tracer.pb.h"

namespace tracer::cli {

// A --from or --to. A time of day becomes a point only once the trace's date is known.
struct TimeFlag {
  v1::TimePoint point;
  std::optional<int64_t> time_of_day_ns;
};

struct Invocation {
  std::vector<std::string> sources;  // a session's name, or paths
  bool json = false;

  v1::Selection selection;
  TimeFlag from;
  TimeFlag to;

  v1::Limits limits;
  std::vector<v1::Rule> rules;
  v1::Rule rule_defaults;
  std::string snapshot_name;
  bool resume = false;
  bool replace = false;

  std::string output;
  bool force = false;
  std::vector<std::string> command;
  std::vector<std::string> adapters;
  bool no_export = false;

  v1::QueryRequest query;  // all but its scope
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
absl::Status Stats(const Invocation& invocation);

// Returns the exit status.
int Run(const Invocation& invocation);

}  // namespace tracer::cli

#endif  // CLI_VERBS_H_
