#include "daemon/session/stream.h"

#include <algorithm>

#include "absl/random/random.h"
#include "base/text.h"

namespace tracer::daemon {
namespace {

using storage::Loss;

// More than a thread could drop in days. A larger step would only overflow the totals.
constexpr uint64_t kMostDropsAtOnce = uint64_t{1} << 44;

}  // namespace

Stream::Stream(Session& session, const Ring& ring, uint64_t first_tick, std::vector<uint64_t> drops)
    : session_(session),
      ring_(ring),
      last_{.summary = {.stream = absl::Uniform<uint64_t>(absl::BitGen())},
            .resume = {ring.id(), abi::Load(ring.view().header().ring_fd), session.first_tick(),
                       first_tick, std::move(drops)}} {}

Stream::Stream(Session& session, const Ring& ring, Checkpoint checkpoint)
    : session_(session),
      ring_(ring),
      last_(std::move(checkpoint)),
      rules_applied_ns_(last_.summary.last_ns),
      last_record_ns_(last_.summary.last_ns) {}

void Stream::SkipThrough(uint64_t tick) {
  if (tick < last_.resume.first_tick) return;
  last_.resume.first_tick = tick + 1;
  last_.resume.drops = ring_.SettledDrops();
  Builder().AbandonOpenSpans();
}

BlockBuilder& Stream::Builder() {
  if (builder_ == nullptr) {
    builder_ =
        std::make_unique<BlockBuilder>(ring_, session_.info().selection, session_.time(),
                                       last_.resume.first_tick, last_.block, last_.resume.builder);
  }
  return *builder_;
}

bool Stream::NeedsCarrying() const {
  const bool holds_nothing = last_.resume.builder.lanes.empty() && generation_ != 0;
  return !holds_nothing && generation_ != session_.store().Generation(last_.block.head.process.uid);
}

std::vector<Loss> Stream::TakeDrops(const Report& report) {
  std::vector<Loss> losses;
  std::vector<uint64_t>& counted = last_.resume.drops;
  counted.resize(std::max(counted.size(), report.drops.size()));
  for (uint32_t index = 0; index < report.drops.size(); ++index) {
    if (report.drops[index] <= counted[index]) continue;
    const uint64_t count = std::min(report.drops[index] - counted[index], kMostDropsAtOnce);
    counted[index] = report.drops[index];
    const std::string category = ring_.Category(index);
    if (!session_.info().selection.Takes(category)) continue;
    std::string detail;
    if (index == abi::kOverflowCategory) {
      detail = "the process has too many categories, devices or schemas";
    } else if (report.ring_bytes_needed != 0) {
      detail = absl::StrCat("the ring was full; TRACER_RING_SIZE=\"",
                            FormatBytes(report.ring_bytes_needed), "\" would have held them");
    }
    losses.push_back({Loss::kDropped, count,
                      session_.time().ToNs(std::max(report.since_tick, last_.resume.first_tick)),
                      session_.NowNs(), report.process.pid, category, std::move(detail)});
  }
  return losses;
}

void Stream::Flush(const Report& report) {
  std::vector<Loss> losses = TakeDrops(report);
  if (builder_ != nullptr || !losses.empty() || NeedsCarrying() ||
      report.process != last_.block.head.process) {
    Write(report, std::move(losses), /*is_last=*/false);
  } else {
    ApplyRules(report);
  }
}

void Stream::End(const Report& report, bool died) {
  Write(report, TakeDrops(report), /*is_last=*/true);
  if (died) session_.NoteDeath(last_.block, last_record_ns_);
}

void Stream::ApplyRules(const Report& report) {
  const int64_t until_ns =
      std::max(session_.time().ToNsClamped(report.read_until_tick), rules_applied_ns_);
  session_.ApplyRules(last_.block, {std::exchange(rules_applied_ns_, until_ns), until_ns});
}

void Stream::Write(const Report& report, std::vector<Loss> losses, bool is_last) {
  storage::Block& block = last_.block;
  const uint64_t newest_tick = Builder().newest_tick();
  block = Builder().Finish(session_.BlockWords(), last_.resume.builder);
  builder_.reset();
  block.head.process = report.process;
  for (Loss& loss : block.head.losses) loss.pid = report.process.pid;
  std::ranges::move(losses, std::back_inserter(block.head.losses));
  if (!is_last) storage::ByteWriter{block.resume}(last_.resume);

  const int64_t now_ns = session_.NowNs();
  storage::BlockSummary summary = Summarize(block, now_ns);
  summary.stream = last_.summary.stream;
  summary.sequence = last_.summary.sequence + 1;
  if (summary.records != 0) last_record_ns_ = summary.last_ns;
  ApplyRules(report);
  if (is_last) {
    summary.flags |= storage::BlockSummary::kEndsStream;
    summary.last_ns = std::max(summary.last_ns, now_ns);
  }
  generation_ = session_.store().Generation(report.process.uid);
  session_.Write(block, summary, ring_.id(), newest_tick);
  last_.summary = summary;
  last_.Trim();
}

}  // namespace tracer::daemon
