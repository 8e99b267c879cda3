// One file of one user's blocks in a session.
#ifndef STORAGE_SEGMENT_H_
#define STORAGE_SEGMENT_H_

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "base/files.h"
#include "base/worker.h"
#include "storage/trace_file.h"

namespace tracer::storage {

inline constexpr char kSegmentEnding[] = ".seg";

// Appended blocks survive the death of the process at once, and a power cut once the segment is
// sealed and `syncer` has caught up. Not thread-safe.
class Segment {
 public:
  // `info` goes at the start of the file.
  static absl::StatusOr<Segment> Create(const std::string& directory, uint32_t uid,
                                        const SessionInfo& info);

  // Opens a segment that an earlier daemon wrote. If that never sealed it, cuts off any torn tail
  // and seals it with `info`. Gives the blocks that it holds.
  static absl::StatusOr<Segment> Recover(const std::string& path, const SessionInfo& info,
                                         Worker& syncer, std::vector<IndexEntry>& blocks);

  // On failure the file is as it was.
  absl::Status Append(std::string_view frame);

  // A segment that has no room for its index is still whole: readers rebuild the index.
  // With no `syncer` it is not synced.
  void Seal(const SessionInfo& info, Worker* syncer);

  // The name goes at once; `syncer` does the slow freeing of the space.
  void Remove(Worker& syncer);

  bool is_open() const { return fd_.valid(); }
  const std::string& path() const { return path_; }
  uint32_t uid() const { return uid_; }
  uint64_t number() const { return number_; }
  size_t block_count() const { return index_.size(); }  // while open
  // Includes what sealing will add.
  uint64_t bytes() const { return size_ + (is_open() ? closing_bytes_ : 0); }
  uint64_t records() const { return records_; }
  uint64_t dropped() const { return dropped_; }
  const Window& span() const { return span_; }

 private:
  Segment() = default;

  void Count(const BlockSummary& block);

  std::string path_;
  uint32_t uid_ = 0;
  uint64_t number_ = 0;
  int64_t follows_ns_ = 0;
  Fd fd_;
  uint64_t size_ = 0;
  uint64_t closing_bytes_ = 0;
  std::vector<IndexEntry> index_;
  uint64_t records_ = 0;
  uint64_t dropped_ = 0;
  Window span_{kMaxTimeNs, -kMaxTimeNs};
};

}  // namespace tracer::storage

#endif  // STORAGE_SEGMENT_H_
