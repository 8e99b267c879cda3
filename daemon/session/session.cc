#include "daemon/session/session.h"

#include <algorithm>

#include "absl/random/random.h"
#include "client/abi/test_point.h"
#include "daemon/ingest/exec_probe.h"

namespace tracer::daemon {
namespace {

using storage::Loss;

constexpr size_t kLargestBlockWords = 256 << 10;
constexpr uint64_t kBlocksPerLimit = 128;
// As many as the manifest has room for.
constexpr size_t kMostWrittenOff = 640;
// After a crash, the gap starts at the last time that reached the manifest or a block.
constexpr int64_t kHeartbeatNs = 5'000'000'000;

}  // namespace

absl::StatusOr<std::unique_ptr<Session>> Session::Create(const std::string& directory,
                                                         const std::string& name,
                                                         SessionContext& context, bool durable) {
  ASSIGN_OR_RETURN(
      storage::SessionStore store,
      storage::SessionStore::Create(
          directory,
          {.id = absl::Uniform<uint64_t>(absl::BitGen()), .name = name, .host = context.host},
          context.syncer, durable));
  return std::make_unique<Session>(std::move(store), context);
}

absl::StatusOr<std::unique_ptr<Session>> Session::Recover(const std::string& directory,
                                                          SessionContext& context) {
  std::vector<storage::SessionStore::Unfinished> unfinished;
  ASSIGN_OR_RETURN(storage::SessionStore store,
                   storage::SessionStore::Recover(directory, context.syncer, unfinished));
  auto session = std::make_unique<Session>(std::move(store), context);
  storage::ByteReader reader(session->info().resume);
  reader(session->timing_, session->watch_);
  if (!reader.ok()) session->timing_ = {.stop_ns = storage::kMaxTimeNs};
  std::erase_if(session->watch_.owed(),
                [&](const Firing& firing) { return firing.rule >= session->info().rules.size(); });
  session->HoldWhatIsOwed();
  if (session->info().running) session->Continue(unfinished);
  return session;
}

void Session::Continue(const std::vector<storage::SessionStore::Unfinished>& unfinished) {
  storage::BlockDecoder decoder;
  for (const auto& [summary, payload] : unfinished) {
    Checkpoint checkpoint{summary};
    if (!decoder.Decode(payload, storage::BlockDecoder::kOpen | storage::BlockDecoder::kResume, 0,
                        checkpoint.block)) {
      continue;
    }
    storage::ByteReader reader(checkpoint.block.resume);
    reader(checkpoint.resume);
    if (!reader.ok() || checkpoint.resume.session_first_tick != first_tick()) continue;
    checkpoint.Trim();
    interrupted_.push_back(std::move(checkpoint));
  }
  const int64_t down_ns = info().end_ns;
  if (!ClockStillHolds()) {
    RestartClock();
  } else if (context_.missed_no_client) {
    return;
  }
  AddLoss({Loss::kDaemonDown, 0, down_ns, NowNs(), 0, "", "the daemon was not running"});
}

bool Session::ClockStillHolds() const {
  return timing_.boot_id == context_.boot_id && timing_.clock == context_.clock.kind() &&
         NowNs() >= info().end_ns;
}

void Session::RestartClock() {
  storage::SessionInfo& info = store_.info();
  const uint64_t ns_per_tick = context_.clock.NsPerTick();
  const uint64_t tick = context_.clock.Now();
  const int64_t wall_ns = ClockNs(CLOCK_REALTIME);
  if (info.start_wall_ns == 0) info.start_wall_ns = wall_ns;
  info.boot_id = context_.boot_id;
  timing_ = {context_.boot_id,
             context_.clock.kind(),
             {tick, std::max(info.end_ns, wall_ns - info.start_wall_ns), ns_per_tick},
             tick,
             timing_.stop_ns};
  for (Checkpoint& checkpoint : std::exchange(interrupted_, {})) GiveUp(checkpoint);
  Save().IgnoreError();  // tried again at each heartbeat
}

absl::Status Session::Save() {
  storage::SessionInfo& info = store_.info();
  if (info.running) saved_ns_ = info.end_ns = std::max(info.end_ns, NowNs());
  info.resume.clear();
  storage::ByteWriter{info.resume}(timing_, watch_);
  return store_.SaveInfo();
}

absl::Status Session::Start(storage::Selection selection, storage::Limits limits,
                            std::vector<storage::Rule> rules) {
  if (!ClockStillHolds()) RestartClock();
  storage::SessionInfo& info = store_.info();
  info.selection = std::move(selection);
  info.limits = limits;
  info.rules = std::move(rules);
  info.running = true;
  timing_.first_tick = context_.clock.Now();
  timing_.stop_ns = limits.duration_ns == 0
                        ? storage::kMaxTimeNs
                        : std::min(NowNs() + limits.duration_ns, storage::kMaxTimeNs);
  absl::Status status = Save();
  info.running = status.ok();
  return status;
}

absl::Status Session::Stop() {
  for (Checkpoint& checkpoint : std::exchange(interrupted_, {})) GiveUp(checkpoint);
  store_.info().end_ns = std::max(info().end_ns, NowNs());
  store_.info().running = false;
  return Save();
}

void Session::Poll() {
  if (!info().running) return;
  store_.Expire(NowNs());
  for (Checkpoint& checkpoint : std::exchange(interrupted_, {})) {
    if (IsGone(checkpoint.block.head.process.pid)) {
      GiveUp(checkpoint);
    } else {
      interrupted_.push_back(std::move(checkpoint));
    }
  }
  if (NowNs() - saved_ns_ > kHeartbeatNs) Save().IgnoreError();
}

int64_t Session::RemainingNs() const {
  return info().running ? timing_.stop_ns - NowNs() : storage::kMaxTimeNs;
}

storage::SessionInfo Session::CurrentInfo() const {
  storage::SessionInfo current = info();
  if (current.running) current.end_ns = std::max(current.end_ns, NowNs());
  for (const Checkpoint& checkpoint : interrupted_) current.AddLoss(RingLost(checkpoint));
  return current;
}

size_t Session::BlockWords() const {
  const uint64_t limit = info().limits.max_bytes;
  return limit == 0 ? kLargestBlockWords : std::min(kLargestBlockWords, limit / kBlocksPerLimit);
}

void Session::Write(const storage::Block& block, storage::BlockSummary summary, uint64_t ring_id,
                    uint64_t newest_tick) {
  summary.wall_offset_ns = ClockNs(CLOCK_REALTIME) - NowNs();
  const std::string_view frame = context_.encoder.Encode(block, summary);
  TRACER_TEST_POINT("block_encoded");
  const uint32_t uid = block.head.process.uid;
  problem_ = std::string(store_.Append(uid, frame).message());
  std::vector<Timing::WrittenOff>& list = timing_.written_off;
  const std::optional<uint64_t> earlier = WrittenOffUntil(uid, ring_id);
  std::erase_if(list,
                [&](const auto& entry) { return entry.uid == uid && entry.ring_id == ring_id; });
  if (!problem_.empty()) {
    if (list.size() == kMostWrittenOff) list.erase(list.begin());
    list.push_back({uid, ring_id, std::max(newest_tick, earlier.value_or(0))});
  }
  if (!problem_.empty() || earlier) Save().IgnoreError();  // tried again at each heartbeat
  TRACER_TEST_POINT("block_written");
}

std::optional<uint64_t> Session::WrittenOffUntil(uint32_t uid, uint64_t ring_id) const {
  for (const Timing::WrittenOff& entry : timing_.written_off) {
    if (entry.uid == uid && entry.ring_id == ring_id) return entry.until_tick;
  }
  return std::nullopt;
}

void Session::AddLoss(Loss loss) {
  store_.info().AddLoss(std::move(loss));
  Save().IgnoreError();  // tried again at each heartbeat
}

void Session::HoldWhatIsOwed() {
  for (const Firing& firing : watch_.owed()) store_.Hold(firing.window.from_ns);
}

void Session::KeepNewFirings(size_t owed_before) {
  if (watch_.owed().size() == owed_before) return;
  HoldWhatIsOwed();
  Save().IgnoreError();  // tried again at each heartbeat
}

void Session::ApplyRules(const storage::Block& block, storage::Window news) {
  const size_t owed = watch_.owed().size();
  watch_.Check(info().rules, block, news);
  KeepNewFirings(owed);
}

void Session::NoteDeath(const storage::Block& block, int64_t last_record_ns) {
  const size_t owed = watch_.owed().size();
  watch_.CheckDeath(info().rules, block, last_record_ns, NowNs());
  KeepNewFirings(owed);
}

bool Session::IsDue(const Firing& firing) {
  return !info().running || NowNs() >= firing.window.to_ns ||
         store_.held()->bytes > info().rules[firing.rule].max_bytes;
}

bool Session::SnapshotIsDue() {
  return std::ranges::any_of(watch_.owed(), [this](const Firing& firing) { return IsDue(firing); });
}

void Session::OrderDueSnapshots(Snapshots& snapshots) {
  const size_t ordered = std::erase_if(watch_.owed(), [&](const Firing& firing) {
    if (!IsDue(firing)) return false;
    const storage::SessionStore::Held& held = *store_.held();
    Snapshots::Order order{CurrentInfo(), std::make_shared<storage::SourceFiles>()};
    const auto is_eviction = [](const Loss& loss) {
      return loss.cause == Loss::kEvicted || loss.cause == Loss::kDropped;
    };
    std::erase_if(order.info.losses, is_eviction);
    std::ranges::copy_if(held.info.losses, std::back_inserter(order.info.losses), is_eviction);
    order.info.segment = 0;
    order.info.snapshot = {info().name, firing.cause, firing.rule + 1, firing.uid,
                           ClockNs(CLOCK_REALTIME)};
    order.files->files = held.files;
    if (const auto current = store_.OpenSegments(); current.ok()) {
      std::ranges::copy(*current, std::back_inserter(order.files->files));
    } else {
      order.info.AddLoss({Loss::kDamaged, 0, 0, order.info.end_ns, 0, "",
                          std::string(current.status().message())});
    }
    order.scope.mutable_from()->set_after_start_ns(firing.window.from_ns);
    order.scope.mutable_to()->set_after_start_ns(firing.window.to_ns);
    snapshots.TakeLater(std::move(order), info().rules[firing.rule].max_bytes);
    return true;
  });
  if (watch_.owed().empty()) store_.held().reset();
  if (ordered != 0) Save().IgnoreError();
}

std::optional<Checkpoint> Session::TakeInterrupted(const storage::Process& process,
                                                   uint64_t ring_id) {
  const auto found = std::ranges::find_if(interrupted_, [&](const Checkpoint& checkpoint) {
    return checkpoint.resume.ring_id == ring_id && checkpoint.block.head.process.uid == process.uid;
  });
  if (found == interrupted_.end()) return std::nullopt;
  Checkpoint checkpoint = std::move(*found);
  interrupted_.erase(found);
  return checkpoint;
}

Loss Session::RingLost(const Checkpoint& checkpoint) const {
  return {Loss::kRingLost,
          0,
          checkpoint.summary.last_ns,
          NowNs(),
          checkpoint.block.head.process.pid,
          "",
          "its ring has not been seen since the daemon restarted"};
}

void Session::GiveUp(const Checkpoint& checkpoint) {
  AddLoss(RingLost(checkpoint));
  storage::BlockSummary summary = Summarize(checkpoint.block, checkpoint.summary.last_ns);
  summary.stream = checkpoint.summary.stream;
  summary.sequence = checkpoint.summary.sequence + 1;
  summary.flags |= storage::BlockSummary::kEndsStream;
  Write(checkpoint.block, summary, checkpoint.resume.ring_id, 0);
}

}  // namespace tracer::daemon
