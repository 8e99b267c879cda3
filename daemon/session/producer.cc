#include "daemon/session/producer.h"

#include <algorithm>
#include <bit>
#include <numeric>

#include "client/abi/test_point.h"
#include "daemon/session/policy.h"

namespace tracer::daemon {
namespace {

// With the polling interval, under a second.
constexpr int64_t kFlushAfterNs = 800'000'000;
constexpr uint32_t kMostChunksInPass = 64;
// About a second: no honest stamp is further ahead of the daemon's own reading.
constexpr uint64_t kFutureTicks = uint64_t{1} << 31;

uint64_t WordsPerRecord(Slice slice) {
  const uint32_t words = slice.end - slice.begin;
  uint32_t records = 0;
  slice.SkipWhile([&records](uint32_t, uint64_t) { return ++records != 0; });
  return (words + records / 2) / records;
}

}  // namespace

Producer::Producer(std::unique_ptr<Ring> ring, storage::Process process, const HostClock& clock,
                   uint64_t instance)
    : ring_(std::move(ring)),
      clock_(clock),
      reader_(ring_->view(), clock),
      status_{.process = std::move(process), .ring_bytes = ring_->bytes()},
      drops_(ring_->SettledDrops()) {
  status_.process.host = HostName();
  status_.dropped = std::reduce(drops_.begin(), drops_.end());
  LabelsChanged();
  abi::Store(ring_->view().header().holder, instance);
  reader_.Release();  // the last daemon may have freed chunks without saying so
  if (abi::Load(ring_->view().header().clock) != clock.kind()) {
    SetAside(absl::FailedPreconditionError("it is stamped with another clock than this daemon's"));
  }
}

Producer::~Producer() { abi::Store(ring_->view().header().holder, 0); }

bool Producer::Feeds(const Session& session) const {
  return std::ranges::any_of(streams_, [&](const Stream& s) { return &s.session() == &session; });
}

void Producer::Join(std::span<Session* const> sessions, Since since) {
  for (Session* session : sessions) {
    if (closed_ || Feeds(*session)) continue;
    if (auto checkpoint = session->TakeInterrupted(status_.process, ring_->id())) {
      streams_.emplace_back(*session, *ring_, *std::move(checkpoint));
    } else if (session->info().selection.Takes(status_.process)) {
      streams_.emplace_back(*session, *ring_,
                            since == Since::kLabelsChanged ? clock_.Now() : session->first_tick(),
                            since == Since::kRingArrived ? drops_ : ring_->Drops());
    } else {
      continue;
    }
    if (const auto tick = session->WrittenOffUntil(status_.process.uid, ring_->id()))
      streams_.back().SkipThrough(*tick);
  }
  SetGates();
  // A first block, so that the next daemon knows of this ring.
  Flush();
}

void Producer::SetGates() {
  std::vector<Session*> sessions;
  for (const Stream& stream : streams_) sessions.push_back(&stream.session());
  ring_->SetPolicy(PolicyFor(sessions));
  status_.recording = !sessions.empty();
}

void Producer::Leave(Session& session) {
  if (!Feeds(session)) return;
  const Stream::Report report = ReadDrops();
  streams_.remove_if([&](Stream& stream) {
    if (&stream.session() == &session) stream.End(report, /*died=*/false);
    return &stream.session() == &session;
  });
  SetGates();
}

void Producer::LeaveAll(bool died) {
  const Stream::Report report = ReadDrops();
  for (Stream& stream : streams_) stream.End(report, died);
  streams_.clear();
  closed_ = true;
  SetGates();
}

void Producer::SetAside(const absl::Status& reason) {
  status_.problem = absl::StrCat("its ring was set aside: ", reason.message());
  for (Stream& stream : streams_) {
    const int64_t now_ns = stream.session().NowNs();
    stream.session().AddLoss({storage::Loss::kRingSetAside, 0, now_ns, now_ns, status_.process.pid,
                              "", std::string(reason.message())});
  }
  LeaveAll(/*died=*/false);
}

RingReader::Pass Producer::Drain(size_t most_block_words, LongRecord& scratch) {
  if (closed_) return {0, UINT64_MAX, false};
  for (const Stream& stream : streams_) {
    most_block_words = std::min(most_block_words, stream.session().BlockWords());
  }
  const uint32_t quarter = ring_->view().chunk_count / 4;
  const uint32_t chunks = std::clamp<uint32_t>(most_block_words / abi::kChunkWords, 1,
                                               std::min(kMostChunksInPass, quarter));
  bool sampled = false;
  const absl::StatusOr<RingReader::Pass> pass = reader_.Read(chunks, [&](const Slice& slice) {
    const uint64_t latest_tick = clock_.Now() + kFutureTicks;
    if (!std::exchange(sampled, true)) words_per_record_ = WordsPerRecord(slice);
    for (Stream& stream : streams_) RETURN_IF_ERROR(stream.Add(slice, latest_tick, scratch));
    return absl::OkStatus();
  });
  if (!pass.ok()) {
    SetAside(pass.status());
    return {0, UINT64_MAX, false};
  }
  TRACER_TEST_POINT("pass_read");
  read_until_tick_ = std::max(read_until_tick_, pass->complete_until.value_or(0));
  const auto is_full = [&](const Stream& stream) { return stream.weight() >= most_block_words; };
  // Chunks that no stream took from, or that hold little, must not pin the ring either.
  const size_t most_held = std::min<size_t>(quarter, 2 * most_block_words / abi::kChunkWords + 2);
  if (reader_.held() >= most_held || std::ranges::any_of(streams_, is_full)) Flush();
  return *pass;
}

Stream::Report Producer::ReadDrops() {
  const uint64_t since_tick = std::exchange(drops_read_tick_, clock_.Now());
  drops_ = ring_->Drops();
  const uint64_t total = std::reduce(drops_.begin(), drops_.end());
  const uint64_t added = total - std::exchange(status_.dropped, total);
  drops_in_burst_ = added == 0 ? 0 : drops_in_burst_ + added;
  // Signal handlers drop events too, and a larger ring would not help them.
  const bool was_full =
      abi::Load(ring_->view().header().chunks_touched) >= ring_->view().chunk_count;
  if (added == 0 || !was_full) return {status_.process, drops_, since_tick, read_until_tick_, 0};
  const uint64_t missing_bytes =
      std::min(drops_in_burst_, uint64_t{1} << 40) * 8 * words_per_record_;
  status_.ring_bytes_needed =
      std::max(status_.ring_bytes_needed, std::bit_ceil(status_.ring_bytes + missing_bytes));
  return {status_.process, drops_, since_tick, read_until_tick_, status_.ring_bytes_needed};
}

void Producer::Flush() {
  flushed_ns_ = ClockNs(CLOCK_MONOTONIC_COARSE);
  if (closed_) return;
  const Stream::Report report = ReadDrops();
  for (Stream& stream : streams_) stream.Flush(report);
  ring_->SettleDrops(drops_);
  TRACER_TEST_POINT("before_release");
  if (reader_.held() != 0) reader_.Release();
  TRACER_TEST_POINT("after_release");
}

bool Producer::FlushIsDue() const {
  return ClockNs(CLOCK_MONOTONIC_COARSE) - flushed_ns_ >= kFlushAfterNs ||
         std::ranges::any_of(streams_, &Stream::NeedsCarrying);
}

}  // namespace tracer::daemon
