// One answer's view of a source: its selection, its window, and the damage met on the way.
#ifndef QUERY_READING_H_
#define QUERY_READING_H_

#include <chrono>
#include <functional>
#include <map>
#include <mutex>
#include <optional>
#include <vector>

#include "query/answers.h"
#include "storage/replay.h"

namespace tracer::query {

// One thread's buffers, and the block that it has loaded.
struct Cursor {
  explicit Cursor(const storage::Source& source) : reader(source) {}

  storage::BlockReader reader;
  storage::Replayer replayer;
  const storage::BlockRef* ref = nullptr;
  storage::Block block;
  std::vector<uint8_t> selected;  // by name: whether its category is
};

// Borrows the source. Only Load() and Replay() are thread-safe.
class Reading {
 public:
  static constexpr size_t kMostWorkers = 4;

  Reading(const storage::Source& source, Progress progress)
      : source_(source), progress_(std::move(progress)), window_(source.info().window) {}

  // Call first.
  absl::Status SetScope(const v1::Scope& scope);

  const storage::Source& source() const { return source_; }
  const storage::Selection& selection() const { return selection_; }
  const storage::Window& window() const { return window_; }

  // Whether the block's records, or what it leaves open for good, can touch the window.
  bool Reaches(const storage::BlockRef& ref) const;
  bool LeavesOpen(const storage::BlockRef& ref) const;
  // Until when what a stream's last block leaves open was open.
  int64_t OpenUntil(const storage::BlockRef& ref) const;

  // Loads the parts of it that bear on the window. False if its process is not selected or it is
  // damaged, which the coverage then shows.
  absl::StatusOr<bool> Load(const storage::BlockRef& ref, Cursor& cursor) {
    return Load(ref, PartsOf(ref), cursor);
  }
  absl::StatusOr<bool> Load(const storage::BlockRef& ref, unsigned parts, Cursor& cursor);

  void Replay(Cursor& cursor, auto& visitor) {
    if (cursor.block.columns.symbols.empty()) return;
    if (!cursor.replayer.Replay(cursor.block, visitor))
      NoteDamage(*cursor.ref, MalformedBlock(*cursor.ref));
  }

  // Loads each block that bears on the window, on several threads and in no order.
  absl::Status ForEachBlock(const std::function<void(size_t worker, Cursor&)>& visit);

  // The end of the newest selected event in the window.
  absl::StatusOr<std::optional<int64_t>> NewestEvent();

  // Passes it on if that is due.
  absl::Status ReportProgress(size_t done, size_t total);

  void NoteDamage(const storage::BlockRef& ref, const absl::Status& status);
  // The damage that has been met so far.
  std::vector<storage::Loss> Damage() const;

 private:
  unsigned PartsOf(const storage::BlockRef& ref) const;

  const storage::Source& source_;
  Progress progress_;
  std::chrono::steady_clock::time_point reported_ = std::chrono::steady_clock::now();
  storage::Selection selection_;
  storage::Window window_;
  std::mutex mutex_;
  std::map<const storage::BlockRef*, storage::Loss> damage_;
};

}  // namespace tracer::query

#endif  // QUERY_READING_H_
