// Finds what sets a session's rules off, and keeps the snapshots that are owed.
#ifndef DAEMON_SESSION_RULES_H_
#define DAEMON_SESSION_RULES_H_

#include <map>
#include <string>
#include <vector>

#include "storage/replay.h"
#include "storage/session_info.h"

namespace tracer::daemon {

struct Firing {
  uint32_t rule;  // its index
  uint32_t uid;
  storage::Window window;
  std::string cause;

  void Fields(auto& io) { io(rule, uid, window, cause); }
};

// Not thread-safe.
class RuleWatch {
 public:
  using Rules = std::vector<storage::Rule>;

  // Looks at a block's records and at what it leaves open. Something slow sets a rule off once:
  // when the moment at which it passed the limit lies in `news`.
  void Check(const Rules& rules, const storage::Block& block, storage::Window news);

  // `block` is the last of a process that died at `now_ns`.
  void CheckDeath(const Rules& rules, const storage::Block& block, int64_t last_record_ns,
                  int64_t now_ns);

  std::vector<Firing>& owed() { return owed_; }
  // By rate limits.
  uint64_t skipped() const { return skipped_; }

  void Fields(auto& io) { io(owed_, skipped_); }

 private:
  struct Watcher;

  // `describe` says what happened, between `what.from_ns` and `what.to_ns`.
  void Fire(const Rules& rules, uint32_t index, const storage::Process& process,
            storage::Window what, const auto& describe);

  std::vector<Firing> owed_;
  uint64_t skipped_ = 0;
  std::map<std::pair<uint32_t, uint32_t>, int64_t> last_fired_ns_;  // by rule and user
};

}  // namespace tracer::daemon

#endif  // DAEMON_SESSION_RULES_H_
