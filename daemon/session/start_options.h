// What a session is started with, and the limits on that.
#ifndef DAEMON_SESSION_START_OPTIONS_H_
#define DAEMON_SESSION_START_OPTIONS_H_

#include <optional>
#include <string>
#include <vector>

#include "base/status.h"
#include "storage/session_info.h"

namespace tracer::daemon {

inline constexpr size_t kMostRunning = 64;
inline constexpr uint64_t kDefaultMaxBytes = uint64_t{1} << 30;

struct StartOptions {
  enum IfExists { kFail, kResume, kReplace };

  std::string name;
  // What is absent takes its default, or on resuming stays as it was.
  std::optional<storage::Selection> selection;
  std::optional<uint64_t> max_bytes;
  std::optional<int64_t> max_age_ns;
  std::optional<std::vector<storage::Rule>> rules;
  int64_t duration_ns;
  IfExists if_exists;
};

absl::Status Check(const StartOptions& options);
// For sessions and snapshots alike.
absl::Status CheckName(const std::string& name);

// Whether a session that runs as `old` says would have to be started anew.
bool Changes(const StartOptions& options, const storage::SessionInfo& old);

}  // namespace tracer::daemon

#endif  // DAEMON_SESSION_START_OPTIONS_H_
