// One answer's view of a source: its selection, its window, and the damage met on the way.
#ifndef QUERY_READING_H_
#define QUERY_READING_H_

#include <chrono>
#include <functional>
#include <map>
#include <mutex>
#include <optional>
#include <set>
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

// Borrows the source. Only Load(), Replay() and Abort() are thread-safe.
class Reading {
 public:
  using BlockFilter = std::function<bool(const storage::BlockRef&)>;

  // What reading has met so far.
  struct Notes {
    std::map<const storage::BlockRef*, storage::Loss> damage;
    std::set<std::string> hosts;
    std::optional<int64_t> device_clock_error_ns;
    bool device_clock_unbounded = false;
  };

  static constexpr size_t kMostWorkers = 4;

  Reading(const storage::Source& source, Progress progress)
      : source_(source), progress_(std::move(progress)), window_(source.info().window) {}

  // Call first.
  absl::Status SetScope(const v1::Scope& scope);

  // Another window, and only the blocks that `admits`. What it meets goes into the same notes.
  Reading Part(storage::Window window, BlockFilter admits = nullptr) const;

  const storage::Source& source() const { return source_; }
  const storage::Selection& selection() const { return selection_; }
  const storage::Window& window() const { return window_; }

  bool Admits(const storage::BlockRef& ref) const { return !admits_ || admits_(ref); }
  // Whether the block's records, or what it leaves open for good, can touch the window.
  bool Reaches(const storage::BlockRef& ref) const;
  bool LeavesOpen(const storage::BlockRef& ref) const;
  // Until when what a stream's last block leaves open was open.
  int64_t OpenUntil(const storage::BlockRef& ref) const;

  // Those that bear on the window.
  unsigned PartsOf(const storage::BlockRef& ref) const;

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
  absl::Status ForEachBlock(const std::function<void(size_t worker, Cursor&)>& visit,
                            unsigned parts = ~0U);
  // Makes that end with `status`.
  void Abort(const absl::Status& status);

  // The end of the newest selected event in the window.
  absl::StatusOr<std::optional<int64_t>> NewestEvent();

  // Passes it on if that is due.
  absl::Status ReportProgress(size_t done, size_t total);

  void NoteDamage(const storage::BlockRef& ref, const absl::Status& status);
  const Notes& notes() const { return shared_->notes; }

 private:
  struct Shared {
    std::mutex mutex;
    Notes notes;
    absl::Status aborted;
    std::chrono::steady_clock::time_point reported = std::chrono::steady_clock::now();
    double progress = 0;
  };

  void NoteBlock(const storage::Block& block);

  const storage::Source& source_;
  Progress progress_;
  storage::Selection selection_;
  storage::Window window_;
  BlockFilter admits_;
  std::shared_ptr<Shared> shared_ = std::make_shared<Shared>();
  bool is_part_ = false;
};

}  // namespace tracer::query

#endif  // QUERY_READING_H_
