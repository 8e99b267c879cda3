// Windows of sessions, kept as .trace files that no retention touches.
#ifndef DAEMON_SNAPSHOT_SNAPSHOTS_H_
#define DAEMON_SNAPSHOT_SNAPSHOTS_H_

#include <map>
#include <mutex>
#include <set>
#include <string>
#include <vector>

#include "base/worker.h"
#include "query/answers.h"

namespace tracer::daemon {

// Thread-safe. A snapshot appears only once it is whole and synced.
class Snapshots {
 public:
  struct Entry {
    std::string name;
    storage::SnapshotOrigin origin;
    int64_t start_wall_ns;
    storage::Window window;
    uint64_t bytes;
  };

  // A session as it is now.
  struct Order {
    storage::SessionInfo info;  // with the snapshot's origin
    std::shared_ptr<storage::SourceFiles> files;
    v1::Scope scope;
    std::string name;  // empty to have one made
  };

  explicit Snapshots(const std::string& data_dir) : directory_(data_dir + "/snapshots") {}

  // Finds those on disk. Returns why others could not be opened.
  std::vector<std::string> Recover();

  absl::StatusOr<Entry> Take(Order order) { return Write(std::move(order), UINT64_MAX); }

  // On another thread. The window's start is moved up until the snapshots of this rule and user
  // fit in `budget`.
  void TakeLater(Order order, uint64_t budget);
  void WaitForAll() { worker_.Wait(); }

  // Why the session's latest rule took no snapshot, if it did not.
  std::string ProblemOf(const std::string& session) const;

  std::vector<Entry> List() const;
  bool Has(const std::string& name) const;
  std::string PathOf(const std::string& name) const { return directory_ + "/" + name + ".trace"; }
  absl::StatusOr<Entry> Delete(const std::string& name);

 private:
  absl::StatusOr<Entry> Write(Order order, uint64_t room);
  absl::Status Reserve(std::string& name, const std::string& session);
  absl::StatusOr<Entry> Read(const std::string& name) const;

  const std::string directory_;
  mutable std::mutex mutex_;
  std::map<std::string, Entry> entries_;
  std::set<std::string> names_;  // with those being written
  std::map<std::string, std::string> problems_;
  Worker worker_;  // last, so that it stops first
};

}  // namespace tracer::daemon

#endif  // DAEMON_SNAPSHOT_SNAPSHOTS_H_
