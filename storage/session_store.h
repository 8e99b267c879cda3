// A session's directory: its manifest and segments, with rotation, retention and recovery.
#ifndef STORAGE_SESSION_STORE_H_
#define STORAGE_SESSION_STORE_H_

#include <deque>
#include <map>
#include <memory>
#include <string>
#include <vector>

#include "base/worker.h"
#include "storage/manifest.h"
#include "storage/segment.h"

namespace tracer::storage {

inline constexpr uint64_t kSmallestMaxBytes = 256 << 10;

// Each user has segments of their own, so that a flood evicts the flooder's history first.
// Not thread-safe. `syncer` must outlive it.
class SessionStore {
 public:
  // Where a stream got to before the daemon stopped.
  struct Unfinished {
    BlockSummary summary;
    std::string payload;
  };

  struct Totals {
    uint64_t bytes;
    uint64_t records;
    uint64_t dropped;
    uint64_t evicted;
  };

  // Evicted segments that a snapshot still needs.
  struct Held {
    int64_t from_ns;
    SessionInfo info;  // with the losses that it would have if they had not been evicted
    std::vector<std::shared_ptr<TraceFile>> files;
    uint64_t bytes;
  };

  // Unless `durable`, nothing is synced.
  static absl::StatusOr<SessionStore> Create(const std::string& directory, SessionInfo info,
                                             Worker& syncer, bool durable = true);

  // Seals what was left open, and gives the last intact block of each stream that has not ended.
  static absl::StatusOr<SessionStore> Recover(const std::string& directory, Worker& syncer,
                                              std::vector<Unfinished>& unfinished);

  // Evicts what is needed to stay within the size limit. On failure the block's records are
  // counted in info(), so once that is saved the caller may forget them either way.
  absl::Status Append(uint32_t uid, std::string_view frame);

  // Changes whenever the user's open segment is closed. Whoever has something still open should
  // then append a block, so that the next segment reads alone.
  uint64_t Generation(uint32_t uid) const;

  // Rotates and evicts by age.
  void Expire(int64_t now_ns);

  void SealAll();

  // Stores changes made to info().
  absl::Status SaveInfo();
  SessionInfo& info() { return info_; }
  const SessionInfo& info() const { return info_; }

  // The segments as they are now. They stay readable after eviction.
  absl::StatusOr<std::vector<std::shared_ptr<TraceFile>>> OpenSegments() const;

  // From now until the result is reset, segments that reach `from_ns` go there when evicted.
  void Hold(int64_t from_ns);
  std::optional<Held>& held() { return held_; }

  Totals totals() const;

  // Deletes the directory.
  void Remove();

 private:
  struct User {
    std::deque<Segment> segments;  // oldest first; only the last may be open
    uint64_t bytes = 0;
    uint64_t generation = 1;
    int64_t sealed_ns = 0;
  };

  SessionStore(std::string directory, Manifest manifest, SessionInfo info, Worker& syncer);

  absl::Status AppendOrFail(User& user, uint32_t uid, std::string_view frame);
  bool MakeRoom(uint64_t bytes);
  void Seal(User& user);
  void EvictOldest(User& user);
  void SyncDirectory();

  std::string directory_;
  Manifest manifest_;
  SessionInfo info_;
  Worker* syncer_;
  bool durable_ = true;
  std::optional<Held> held_;
  std::map<uint32_t, User> users_;
  uint64_t last_number_ = 0;
};

}  // namespace tracer::storage

#endif  // STORAGE_SESSION_STORE_H_
