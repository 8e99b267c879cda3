// Makes one block out of a ring's records, for one session.
//
// Each builder starts from the block before it, and has no other memory. So a restarted daemon
// carries on from the disk by the same code that runs between any two blocks.
#ifndef DAEMON_CORRELATE_BLOCK_BUILDER_H_
#define DAEMON_CORRELATE_BLOCK_BUILDER_H_

#include <map>
#include <optional>
#include <vector>

#include "daemon/correlate/async_spans.h"
#include "daemon/correlate/devices.h"
#include "daemon/correlate/launches.h"
#include "daemon/correlate/ring_names.h"
#include "daemon/correlate/thread_spans.h"
#include "daemon/ingest/long_record.h"

namespace tracer::daemon {

// With a block's `open`, all that the next block needs.
struct BuilderState {
  struct Lane {
    uint32_t number;
    // The first word that is not stored.
    uint64_t sequence;
    uint32_t offset;
    uint32_t thread_serial;
    uint64_t last_tick;
    std::vector<LostBegins> lost_begins;
    uint32_t thread;  // its place in `open.threads`, from 1; 0 if it has no open span

    void Fields(auto& io) {
      io(number, sequence, offset, thread_serial, storage::DeviceTick(last_tick), lost_begins,
         thread);
    }
  };
  std::vector<Lane> lanes;
  AsyncSpans::State async;
  Launches::State launches;
  Devices::State devices;

  void Fields(auto& io) { io(lanes, async, launches, devices); }
};

// Borrows the ring and the selection. Not thread-safe.
class BlockBuilder {
 public:
  // Records from before `first_tick` are not the session's.
  BlockBuilder(const Ring& ring, const storage::Selection& selection, storage::TimeBase time,
               uint64_t first_tick, const storage::Block& previous, const BuilderState& state);
  BlockBuilder(const BlockBuilder&) = delete;

  // Skips what earlier blocks hold. Records stamped after `latest_tick` are counted as dropped.
  // DataLoss means that the ring is malformed; what came before the fault is kept.
  absl::Status Add(Slice slice, uint64_t latest_tick, LongRecord& scratch);

  // For when records may be missing with no gap record to say so.
  void AbandonOpenSpans();

  // Roughly the memory that the block takes, in words. Rows count only once they outnumber those
  // that were carried in, or carrying would cost more than the block itself.
  size_t weight() const {
    constexpr size_t kRowWords = 32;
    return words_ + draft_.name_bytes() / 8 + (rows_ - std::min(rows_, carried_)) * kRowWords;
  }

  // Of the records that were added, or 0.
  uint64_t newest_tick() const { return newest_tick_; }

  // Call once. At most `most_open` launches, and as many free spans, stay open.
  storage::Block Finish(size_t most_open, BuilderState& state);

 private:
  struct Lane {
    BuilderState::Lane state{};
    std::optional<ThreadSpans> spans;  // only if it has open spans or new records
  };

  absl::Status AddRecord(Slice& slice, ThreadSpans& spans, uint64_t latest_tick,
                         LongRecord& record);
  void AddGap(const LongRecord& record, ThreadSpans& spans);
  absl::Status AddLong(LongRecord& record, RingNames::Entry name, uint64_t tick,
                       ThreadSpans& spans);
  absl::Status AddDeviceRecord(LongRecord& record, uint32_t name, int64_t ns);
  void AddTimedSpan(LongRecord& record, uint32_t name, uint64_t tick);

  const Ring& ring_;
  const storage::Selection& selection_;
  uint64_t first_tick_;
  Draft draft_;
  RingNames names_{ring_, selection_, draft_};
  std::map<uint32_t, Lane> lanes_;
  AsyncSpans async_{draft_};
  Launches launches_{draft_};
  Devices devices_{ring_, draft_};
  uint32_t schema_id_ = 0;  // of the last blob
  std::string schema_;
  size_t words_ = 0;
  size_t rows_ = 0;
  size_t carried_ = 0;
  uint64_t newest_tick_ = 0;
  storage::Loss mistimed_{storage::Loss::kDropped};
};

}  // namespace tracer::daemon

#endif  // DAEMON_CORRELATE_BLOCK_BUILDER_H_
