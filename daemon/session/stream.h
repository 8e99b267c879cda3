// One ring's records in one session, as a series of blocks.
#ifndef DAEMON_SESSION_STREAM_H_
#define DAEMON_SESSION_STREAM_H_

#include <memory>
#include <vector>

#include "daemon/session/session.h"

namespace tracer::daemon {

// The session and the ring must outlive it. Not thread-safe.
class Stream {
 public:
  // What the ring's owner knows at a flush.
  struct Report {
    const storage::Process& process;
    const std::vector<uint64_t>& drops;
    uint64_t since_tick;  // when the drops were last read
    uint64_t read_until_tick;
    uint64_t ring_bytes_needed;
  };

  // Starts with the records from `first_tick`, and the drops beyond `drops`.
  Stream(Session& session, const Ring& ring, uint64_t first_tick, std::vector<uint64_t> drops);
  // Carries on after a restart.
  Stream(Session& session, const Ring& ring, Checkpoint checkpoint);

  // Call first, if an earlier daemon could not write the records up to `tick` and counted them.
  void SkipThrough(uint64_t tick);

  Session& session() const { return session_; }

  absl::Status Add(const Slice& slice, uint64_t latest_tick, LongRecord& scratch) {
    return Builder().Add(slice, latest_tick, scratch);
  }
  size_t weight() const { return builder_ == nullptr ? 0 : builder_->weight(); }

  // Whether the user's open segment lacks this stream's checkpoint.
  bool NeedsCarrying() const;

  // Writes a block, if there is anything to say.
  void Flush(const Report& report);
  void End(const Report& report, bool died);

 private:
  BlockBuilder& Builder();
  std::vector<storage::Loss> TakeDrops(const Report& report);
  void Write(const Report& report, std::vector<storage::Loss> losses, bool is_last);

  void ApplyRules(const Report& report);

  Session& session_;
  const Ring& ring_;
  Checkpoint last_;
  uint64_t generation_ = 0;
  int64_t rules_applied_ns_ = -storage::kMaxTimeNs;
  int64_t last_record_ns_ = 0;
  std::unique_ptr<BlockBuilder> builder_;
};

}  // namespace tracer::daemon

#endif  // DAEMON_SESSION_STREAM_H_
