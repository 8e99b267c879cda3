// Where a stream has got to. Each block ends with one, which is what makes a restart exactly-once.
#ifndef DAEMON_SESSION_CHECKPOINT_H_
#define DAEMON_SESSION_CHECKPOINT_H_

#include <vector>

#include "daemon/correlate/block_builder.h"
#include "daemon/correlate/spare_columns.h"
#include "storage/frame.h"

namespace tracer::daemon {

struct Checkpoint {
  // The block's `resume` part.
  struct Resume {
    uint64_t ring_id;
    int32_t ring_fd;              // in the client
    uint64_t session_first_tick;  // tells this stretch of the session from earlier ones
    uint64_t first_tick;
    std::vector<uint64_t> drops;  // the ring's counts, as far as they are accounted for
    BuilderState builder;

    void Fields(auto& io) { io(ring_id, ring_fd, session_first_tick, first_tick, drops, builder); }
  };

  storage::BlockSummary summary;
  storage::Block block;  // only its process, its tables and what is open
  Resume resume;

  // Forgets the block's records.
  void Trim() {
    block.head.runs.clear();
    block.head.losses.clear();
    SpareColumns::Recycle(std::move(block.columns.symbols));
    SpareColumns::Recycle(std::move(block.columns.deltas));
    // Swapped, since assigning an empty string would keep the memory.
    std::string().swap(block.columns.args);
    std::string().swap(block.resume);
    block.rows = {};
  }
};

}  // namespace tracer::daemon

#endif  // DAEMON_SESSION_CHECKPOINT_H_
