// Reads the one kind of file that there is: a segment, a manifest and a saved trace differ only
// in what they hold.
#ifndef STORAGE_TRACE_FILE_H_
#define STORAGE_TRACE_FILE_H_

#include <atomic>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "base/files.h"
#include "storage/frame.h"
#include "storage/session_info.h"

namespace tracer::storage {

// Stored in a kIndex frame as it is in memory, but with zeros for the magic.
struct IndexEntry {
  uint64_t offset;
  FrameHeader header;
};

struct FileContents {
  std::optional<SessionInfo> info;  // the newest intact copy
  std::vector<IndexEntry> blocks;
  bool sealed = false;         // it ends as a finished file does
  uint64_t damaged_bytes = 0;  // between intact frames
  uint64_t intact_end = 0;     // what follows is a torn tail
};

// Thread-safe. Reads no further than the size that the file had when it was opened.
class TraceFile {
 public:
  static absl::StatusOr<std::shared_ptr<TraceFile>> Open(const std::string& path);

  TraceFile(std::string path, Fd fd, uint64_t size)
      : path_(std::move(path)), fd_(std::move(fd)), size_(size) {}

  // From the index, or failing that from the frames themselves. InvalidArgument means that this
  // is no trace, and Unimplemented that a newer version wrote it.
  absl::StatusOr<FileContents> ReadContents() const;

  // DataLoss means that it fails its checksum or cannot be read.
  absl::Status ReadPayload(const IndexEntry& entry, std::string& payload) const;

  // Lets go of the disk space. Reads then fail with Aborted.
  void Revoke();

  const std::string& path() const { return path_; }
  uint64_t size() const { return size_; }
  int fd() const { return fd_.get(); }

 private:
  // Short at the end of the file and on errors.
  void Read(uint64_t offset, size_t size, std::string& bytes) const;
  std::optional<FrameHeader> HeaderAt(uint64_t offset) const;
  uint64_t FindFrame(uint64_t from, uint64_t before) const;
  void Note(const IndexEntry& entry, FileContents& contents) const;
  bool ReadIndex(FileContents& contents) const;
  void Scan(uint64_t offset, FileContents& contents) const;
  absl::Status CheckNotRevoked() const;

  const std::string path_;
  const Fd fd_;
  const uint64_t size_;
  std::atomic<bool> revoked_ = false;
};

// The frames that finish a file of `size` bytes.
std::string ClosingFrames(const SessionInfo& info, std::vector<IndexEntry> blocks, uint64_t size);

}  // namespace tracer::storage

#endif  // STORAGE_TRACE_FILE_H_
