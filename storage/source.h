// Something to read: a session's segments, saved files, or several of those on one timeline.
#ifndef STORAGE_SOURCE_H_
#define STORAGE_SOURCE_H_

#include <memory>
#include <string>
#include <vector>

#include "storage/block_codec.h"
#include "storage/source_files.h"

namespace tracer::storage {

struct BlockRef {
  BlockSummary summary;  // on the source's timeline
  IndexEntry entry;
  const TraceFile* file;
  int64_t shift_ns;
  bool is_last;  // of its stream

  bool has(BlockSummary::Flags flag) const { return (summary.flags & flag) != 0; }
};

// A fixed view: what is written after it was opened is not in it. Thread-safe.
class Source {
 public:
  // Paths of files and directories. Times count from the start of the earliest session.
  static absl::StatusOr<Source> Open(const std::vector<std::string>& paths);

  // A session that the caller is writing, with its current description.
  static absl::StatusOr<Source> OfSession(SessionInfo info, std::shared_ptr<SourceFiles> files);

  // For several sessions, the earliest's, with the losses and the extent of all.
  const SessionInfo& info() const { return info_; }
  uint64_t bytes() const;

  // Each stream's are in order.
  const std::vector<BlockRef>& blocks() const { return blocks_; }

  absl::Status ReadPayload(const BlockRef& block, std::string& payload) const;

 private:
  struct Session;

  Source() = default;

  absl::Status Merge(std::vector<Session> sessions);

  std::shared_ptr<SourceFiles> files_;
  SessionInfo info_{};
  std::vector<BlockRef> blocks_;
};

// Reads a source's blocks, one after another. Not thread-safe.
class BlockReader {
 public:
  explicit BlockReader(const Source& source) : source_(source) {}

  // DataLoss costs only this block. Any other error ends the read.
  absl::Status Read(const BlockRef& ref, unsigned parts, Block& block);

 private:
  const Source& source_;
  BlockDecoder decoder_;
  std::string payload_;
};

// The DataLoss for a block that has the right checksum and the wrong contents.
absl::Status MalformedBlock(const BlockRef& ref);

}  // namespace tracer::storage

#endif  // STORAGE_SOURCE_H_
