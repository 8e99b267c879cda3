// Writes a .trace file. Blocks that need no cutting are copied without being decompressed.
#include <algorithm>

#include "query/block_filter.h"
#include "query/coverage.h"
#include "query/exports.h"

namespace tracer::query {
namespace {

using storage::BlockDecoder;
using storage::BlockRef;
using storage::BlockSummary;

class Frames {
 public:
  explicit Frames(Reading& reading)
      : reading_(reading), cursor_(reading.source()), filter_(reading) {}

  // Empty if nothing of the block is to be saved.
  absl::StatusOr<std::string> For(const BlockRef& ref) {
    const BlockSummary& summary = ref.summary;
    const storage::Window& window = reading_.window();
    const bool has_losses =
        ref.has(BlockSummary::kHasLosses) && window.Overlaps(summary.reach_ns, summary.last_ns);
    if (!reading_.Reaches(ref) && !reading_.LeavesOpen(ref) && !has_losses) return "";
    const bool is_whole = reading_.selection().TakesAllCategories() && ref.shift_ns == 0 &&
                          window.Contains(summary.reach_ns) && window.Contains(summary.last_ns);
    if (is_whole) filter_.KeptWhole(summary.stream);
    return is_whole ? Copy(ref) : Cut(ref);
  }

 private:
  // The file does not go on, so it has to say how long open spans were known to be open.
  BlockSummary Closed(const BlockRef& ref, BlockSummary summary) const {
    if (reading_.LeavesOpen(ref))
      summary.last_ns = std::max(summary.last_ns, reading_.OpenUntil(ref));
    return summary;
  }

  absl::StatusOr<std::string> Copy(const BlockRef& ref) {
    if (!reading_.selection().TakesAllProcesses()) {
      ASSIGN_OR_RETURN(const bool selected, reading_.Load(ref, BlockDecoder::kHead, cursor_));
      if (!selected) return "";
    }
    absl::Status status = reading_.source().ReadPayload(ref, payload_);
    if (status.ok()) {
      if (auto frame = TrimmedFrame(payload_, Closed(ref, ref.summary), ref.is_last))
        return *std::move(frame);
      status = MalformedBlock(ref);
    }
    if (!absl::IsDataLoss(status)) return status;
    reading_.NoteDamage(ref, status);
    return "";
  }

  absl::StatusOr<std::string> Cut(const BlockRef& ref) {
    ASSIGN_OR_RETURN(const bool selected, reading_.Load(ref, cursor_));
    if (!selected) return "";
    filter_.Apply(cursor_);
    BlockSummary summary = Summarize(cursor_.block, ref.summary.last_ns);
    if (summary.flags == 0) return "";
    summary.stream = ref.summary.stream;
    summary.sequence = ref.summary.sequence;
    summary.wall_offset_ns = ref.summary.wall_offset_ns;
    return std::string(encoder_.Encode(cursor_.block, Closed(ref, summary)));
  }

  Reading& reading_;
  Cursor cursor_;
  BlockFilter filter_;
  storage::BlockEncoder encoder_;
  std::string payload_;
};

}  // namespace

absl::Status WriteTrace(Reading& reading, const ByteSink& out) {
  storage::SessionInfo info = reading.source().info();
  info.holder = storage::SessionInfo::Holder::kSavedFile;
  info.running = false;
  info.window = reading.window();
  info.resume.clear();
  info.segment = 0;
  info.follows_ns = 0;
  std::erase_if(info.losses,
                [&reading](const storage::Loss& loss) { return !IsSelected(reading, loss); });
  const std::string opening = SessionFrame(info);
  RETURN_IF_ERROR(out(opening));

  uint64_t size = opening.size();
  std::vector<storage::IndexEntry> index;
  Frames frames(reading);
  const std::vector<BlockRef>& blocks = reading.source().blocks();
  for (size_t i = 0; i < blocks.size(); ++i) {
    ASSIGN_OR_RETURN(const std::string frame, frames.For(blocks[i]));
    RETURN_IF_ERROR(reading.ReportProgress(i, blocks.size()));
    if (frame.empty()) continue;
    const std::optional<storage::FrameHeader> header = storage::ParseFrameHeader(frame);
    if (!header) return MalformedBlock(blocks[i]);
    index.push_back({size, *header});
    size += frame.size();
    RETURN_IF_ERROR(out(frame));
  }
  for (const auto& [ref, loss] : reading.notes().damage) info.losses.push_back(loss);
  return out(ClosingFrames(info, std::move(index), size));
}

}  // namespace tracer::query
