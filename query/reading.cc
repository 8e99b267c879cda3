#include "query/reading.h"

#include <algorithm>
#include <atomic>
#include <thread>

#include "base/text.h"
#include "query/clock_hindsight.h"
#include "query/events.h"
#include "query/messages.h"

namespace tracer::query {
namespace {

using storage::BlockDecoder;
using storage::BlockRef;
using storage::BlockSummary;

constexpr std::chrono::milliseconds kProgressInterval(100);

int64_t Limit(__int128 ns) {
  return static_cast<int64_t>(std::clamp<__int128>(ns, -storage::kMaxTimeNs, storage::kMaxTimeNs));
}

}  // namespace

absl::Status Reading::SetScope(const v1::Scope& scope) {
  selection_ = FromMessage(scope.selection());
  int64_t end_ns = source_.info().end_ns;
  if (scope.from().has_before_end_ns() || scope.to().has_before_end_ns()) {
    ASSIGN_OR_RETURN(const std::optional<int64_t> newest, NewestEvent());
    end_ns = window_.Clip(newest.value_or(end_ns));
  }
  const auto resolve = [&](const v1::TimePoint& point, int64_t otherwise) {
    if (point.has_after_start_ns()) return Limit(point.after_start_ns());
    if (point.has_before_end_ns()) return Limit(__int128{end_ns} - point.before_end_ns());
    if (!point.has_unix_ns()) return otherwise;
    // The wall clock may have been stepped, so it is read as the nearest block read it.
    __int128 best = __int128{point.unix_ns()} - source_.info().start_wall_ns;
    int64_t least_distance = INT64_MAX;
    for (const BlockRef& ref : source_.blocks()) {
      const int64_t ns = Limit(__int128{point.unix_ns()} - ref.summary.wall_offset_ns);
      if (const int64_t distance = std::abs(ns - ref.summary.last_ns); distance < least_distance) {
        least_distance = distance;
        best = ns;
      }
    }
    return Limit(best);
  };
  const int64_t from_ns = resolve(scope.from(), -storage::kMaxTimeNs);
  // A window that counts back from the newest event also ends there.
  const int64_t to_ns =
      resolve(scope.to(), scope.from().has_before_end_ns() ? end_ns : storage::kMaxTimeNs);
  if (from_ns > to_ns) {
    return absl::InvalidArgumentError(absl::StrFormat(
        "the window starts at %s, after its end at %s.",
        FormatDuration(static_cast<double>(from_ns)), FormatDuration(static_cast<double>(to_ns))));
  }
  if (!window_.Overlaps(from_ns, to_ns)) {
    return absl::InvalidArgumentError(
        "the window lies outside the one that this file was saved with.");
  }
  window_ = {window_.Clip(from_ns), window_.Clip(to_ns)};
  return absl::OkStatus();
}

Reading Reading::Part(storage::Window window, BlockFilter admits) const {
  Reading part = *this;
  part.window_ = window;
  part.admits_ = std::move(admits);
  part.is_part_ = true;
  return part;
}

int64_t Reading::OpenUntil(const BlockRef& ref) const {
  const bool goes_on = source_.info().running && !ref.has(BlockSummary::kEndsStream);
  return goes_on ? std::max(source_.info().end_ns, ref.summary.last_ns) : ref.summary.last_ns;
}

bool Reading::Reaches(const BlockRef& ref) const {
  return ref.has(BlockSummary::kHasRecords) &&
         window_.Overlaps(ref.summary.reach_ns, ref.summary.last_ns) && Admits(ref);
}

bool Reading::LeavesOpen(const BlockRef& ref) const {
  return ref.is_last && ref.has(BlockSummary::kHasOpen) && OpenUntil(ref) >= window_.from_ns &&
         Admits(ref);
}

unsigned Reading::PartsOf(const BlockRef& ref) const {
  unsigned parts =
      Reaches(ref) ? BlockDecoder::kColumns | BlockDecoder::kRows : BlockDecoder::kHead;
  if (LeavesOpen(ref)) parts |= BlockDecoder::kOpen;
  return parts;
}

absl::StatusOr<bool> Reading::Load(const BlockRef& ref, unsigned parts, Cursor& cursor) {
  cursor.ref = &ref;
  const auto takes_process = [&] { return selection_.Takes(cursor.block.head.process); };
  absl::Status status;
  if (!selection_.TakesAllProcesses()) {
    status = cursor.reader.Read(ref, BlockDecoder::kHead, cursor.block);
    if (status.ok() && !takes_process()) return false;
  }
  if (status.ok()) status = cursor.reader.Read(ref, parts, cursor.block);
  if (absl::IsDataLoss(status)) {
    NoteDamage(ref, status);
    return false;
  }
  RETURN_IF_ERROR(status);
  ApplyHindsight(source_, ref, cursor.reader, cursor.block);
  NoteBlock(cursor.block);
  cursor.selected.clear();
  for (const storage::Name& name : cursor.block.head.names) {
    cursor.selected.push_back(selection_.Takes(name.category) ? 1 : 0);
  }
  return true;
}

void Reading::NoteBlock(const storage::Block& block) {
  const std::lock_guard lock(shared_->mutex);
  Notes& notes = shared_->notes;
  notes.hosts.insert(block.head.process.host);
  for (const storage::DeviceEvent& work : block.rows.device_events) {
    const int64_t error_ns = block.head.devices[work.device].error_ns;
    if (error_ns < 0) notes.device_clock_unbounded = true;
    if (error_ns > notes.device_clock_error_ns.value_or(-1)) notes.device_clock_error_ns = error_ns;
  }
}

void Reading::Abort(const absl::Status& status) {
  const std::lock_guard lock(shared_->mutex);
  shared_->aborted.Update(status);
}

absl::Status Reading::ForEachBlock(const std::function<void(size_t, Cursor&)>& visit,
                                   unsigned parts) {
  std::vector<const BlockRef*> refs;
  for (const BlockRef& ref : source_.blocks()) {
    if ((PartsOf(ref) & parts) != BlockDecoder::kHead) refs.push_back(&ref);
  }
  std::atomic<size_t> next = 0;
  const auto work = [&](size_t worker) -> absl::Status {
    Cursor cursor(source_);
    for (size_t index = next++; index < refs.size(); index = next++) {
      ASSIGN_OR_RETURN(const bool loaded,
                       Load(*refs[index], PartsOf(*refs[index]) & parts, cursor));
      if (loaded) visit(worker, cursor);
      if (worker == 0) RETURN_IF_ERROR(ReportProgress(index, refs.size()));
      const std::lock_guard lock(shared_->mutex);
      RETURN_IF_ERROR(shared_->aborted);
    }
    return absl::OkStatus();
  };
  std::vector<absl::Status> results(std::max<size_t>(
      std::min<size_t>({std::thread::hardware_concurrency(), kMostWorkers, refs.size() / 2}), 1));
  const auto run = [&](size_t worker) {
    results[worker] = work(worker);
    next = refs.size();
  };
  {
    std::vector<std::jthread> threads;
    for (size_t worker = 1; worker < results.size(); ++worker) threads.emplace_back(run, worker);
    run(0);
  }
  for (const absl::Status& result : results) RETURN_IF_ERROR(result);
  return absl::OkStatus();
}

absl::StatusOr<std::optional<int64_t>> Reading::NewestEvent() {
  std::vector<const BlockRef*> refs;
  for (const BlockRef& ref : source_.blocks()) {
    if (PartsOf(ref) != BlockDecoder::kHead) refs.push_back(&ref);
  }
  std::ranges::sort(refs, std::greater(), [](const BlockRef* ref) { return ref->summary.last_ns; });
  std::optional<int64_t> newest;
  Cursor cursor(source_);
  for (const BlockRef* ref : refs) {
    if (newest >= window_.Clip(ref->summary.last_ns)) break;
    ASSIGN_OR_RETURN(const bool loaded, Load(*ref, cursor));
    RETURN_IF_ERROR(ReportProgress(0, 1));
    if (!loaded) continue;
    ForEachEvent(*this, cursor, [&](const Event& event) {
      newest = std::max<std::optional<int64_t>>(newest, window_.Clip(event.end_ns()));
    });
  }
  return newest;
}

absl::Status Reading::ReportProgress(size_t done, size_t total) {
  const auto now = std::chrono::steady_clock::now();
  if (now - shared_->reported < kProgressInterval) return absl::OkStatus();
  shared_->reported = now;
  if (!is_part_) shared_->progress = static_cast<double>(done) / static_cast<double>(total);
  return progress_(shared_->progress);
}

void Reading::NoteDamage(const BlockRef& ref, const absl::Status& status) {
  const std::lock_guard lock(shared_->mutex);
  shared_->notes.damage[&ref] = {
      storage::Loss::kDamaged,
      0,
      ref.summary.reach_ns,
      ref.summary.last_ns,
      0,
      "",
      absl::StrFormat("%s; it held %d records", status.message(), ref.summary.records)};
}

}  // namespace tracer::query
