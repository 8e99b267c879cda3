// The sessions in a data directory, by name, and the rules for starting and stopping them.
#ifndef DAEMON_SESSION_SESSIONS_H_
#define DAEMON_SESSION_SESSIONS_H_

#include <map>
#include <memory>
#include <string>
#include <vector>

#include "daemon/session/producers.h"
#include "daemon/session/start_options.h"

namespace tracer::daemon {

// Lives on the loop's thread.
class Sessions {
 public:
  using Map = std::map<std::string, std::unique_ptr<Session>>;

  Sessions(const std::string& data_dir, std::string runtime_dir, uint64_t instance,
           SessionContext& context, Producers& producers, Snapshots& snapshots);

  // Opens what is on disk, and publishes the notice.
  absl::Status Recover();

  absl::StatusOr<Session*> Find(const std::string& name) const;
  const Map& all() const { return sessions_; }
  // What went wrong when the daemon started, such as a directory that is no session.
  const std::vector<std::string>& problems() const { return problems_; }
  void AddProblem(std::string problem) { problems_.push_back(std::move(problem)); }

  absl::StatusOr<Session*> Start(const StartOptions& options);
  absl::Status Stop(Session& session);
  absl::Status Delete(Session& session);

  // Applies the limits on age and duration. Returns the time until a duration next runs out.
  int64_t Poll();

  // Stores what is in the rings and seals the segments. Running sessions go on at the next start.
  void Suspend();

 private:
  absl::Status Publish(Session* starting = nullptr);

  std::string directory_;
  std::string runtime_dir_;
  uint64_t instance_;
  SessionContext& context_;
  Producers& producers_;
  Snapshots& snapshots_;
  Map sessions_;
  std::vector<std::string> problems_;
  uint64_t polled_tick_ = 0;
  int64_t next_complaint_ns_ = 0;
};

}  // namespace tracer::daemon

#endif  // DAEMON_SESSION_SESSIONS_H_
