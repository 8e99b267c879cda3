// Follows each lane of a ring from chunk to chunk, and frees chunks once told that it may.
#ifndef DAEMON_INGEST_RING_READER_H_
#define DAEMON_INGEST_RING_READER_H_

#include <list>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include "absl/functional/function_ref.h"
#include "base/status.h"
#include "daemon/ingest/host_clock.h"
#include "daemon/ingest/slice.h"

namespace tracer::daemon {

// Starts at the beginning of every chunk in the ring. Not thread-safe.
class RingReader {
 public:
  struct Pass {
    uint64_t words;
    std::optional<uint64_t> complete_until;  // all that was published before this tick is read
    bool more;
  };

  RingReader(abi::RingView ring, const HostClock& clock) : ring_(ring), clock_(clock) {}

  // Gives `take` about `chunks` chunks' worth of new records: all lanes' up to one moment, so
  // that an effect on one thread never comes before its cause on another. Fails if the ring is
  // malformed or `take` fails, and must not be called again.
  absl::StatusOr<Pass> Read(uint32_t chunks, absl::FunctionRef<absl::Status(const Slice&)> take);

  // Chunks that are read to their end and not yet freed.
  size_t held() const { return finished_.size(); }

  // Lets the client reuse those. Until then the ring has the only copy that outlives the daemon.
  void Release();

 private:
  struct Chunk {
    uint64_t sequence;
    uint32_t index;
    uint64_t base_tick;
  };
  struct Lane {
    std::list<Chunk> chunks;
    uint64_t last_sequence = 0;
    uint32_t offset = 0;  // in the first chunk; 0 before it is opened
    uint64_t tick = 0;
  };

  const abi::ChunkHeader& Header(uint32_t index) const;
  std::vector<std::pair<uint64_t, uint32_t>> FindNewChunks() const;
  absl::Status AdoptNewChunks();
  std::optional<uint64_t> BacklogCut(uint32_t chunks) const;
  absl::Status ReadLane(uint32_t number, Lane& lane, uint64_t cut, uint64_t most_words, Pass& pass,
                        absl::FunctionRef<absl::Status(const Slice&)> take);

  abi::RingView ring_;
  const HostClock& clock_;
  std::optional<uint64_t> claims_;
  std::vector<bool> adopted_;
  std::map<uint32_t, Lane> lanes_;  // those that have a chunk
  uint32_t first_lane_ = 0;         // where a pass that was cut short goes on
  std::vector<uint32_t> finished_;
};

}  // namespace tracer::daemon

#endif  // DAEMON_INGEST_RING_READER_H_
