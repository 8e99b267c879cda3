#include "storage/trace_file.h"

#include <fcntl.h>
#include <sys/stat.h>

#include <algorithm>
#include <cstring>

namespace tracer::storage {
namespace {

constexpr size_t kSearchBytes = 64 << 10;

}  // namespace

absl::StatusOr<std::shared_ptr<TraceFile>> TraceFile::Open(const std::string& path) {
  ASSIGN_OR_RETURN(Fd fd, OpenFile(path, O_RDONLY | O_NONBLOCK));
  struct stat status {};
  if (fstat(fd.get(), &status) != 0 || !S_ISREG(status.st_mode)) {
    return absl::InvalidArgumentError(absl::StrCat(path, " is not a trace: it is not a file"));
  }
  return std::make_shared<TraceFile>(path, std::move(fd), status.st_size);
}

void TraceFile::Read(uint64_t offset, size_t size, std::string& bytes) const {
  bytes.resize(offset < size_ ? std::min<uint64_t>(size, size_ - offset) : 0);
  const ssize_t count = pread(fd_.get(), bytes.data(), bytes.size(), static_cast<off_t>(offset));
  bytes.resize(std::max<ssize_t>(count, 0));
}

std::optional<FrameHeader> TraceFile::HeaderAt(uint64_t offset) const {
  std::string bytes;
  Read(offset, sizeof(FrameHeader), bytes);
  return ParseFrameHeader(bytes);
}

// Returns the file's size if no intact header starts in the range.
uint64_t TraceFile::FindFrame(uint64_t from, uint64_t before) const {
  std::string bytes;
  for (; from < std::min(before, size_); from += kSearchBytes) {
    Read(from, kSearchBytes + sizeof(FrameHeader), bytes);
    for (size_t at = 0; (at = bytes.find(kFrameMagic, at)) < kSearchBytes; ++at) {
      if (ParseFrameHeader(std::string_view(bytes).substr(at))) return from + at;
    }
  }
  return size_;
}

void TraceFile::Note(const IndexEntry& entry, FileContents& contents) const {
  if (entry.header.type == FrameType::kBlock) contents.blocks.push_back(entry);
  if (entry.header.type != FrameType::kSession) return;
  std::string payload;
  std::optional<SessionInfo> info;
  if (ReadPayload(entry, payload).ok()) info = ParseSessionInfo(payload);
  if (!info) {
    contents.damaged_bytes += entry.header.frame_size();
  } else if (!contents.info || info->revision >= contents.info->revision) {
    contents.info = std::move(info);
  }
}

bool TraceFile::ReadIndex(FileContents& contents) const {
  const std::optional<FrameHeader> end = HeaderAt(size_ - sizeof(FrameHeader));
  if (!end || end->type != FrameType::kEnd) return false;
  const std::optional<FrameHeader> index = HeaderAt(end->block.sequence);
  std::string payload;
  if (!index || index->type != FrameType::kIndex ||
      !ReadPayload({end->block.sequence, *index}, payload).ok()) {
    return false;
  }
  contents.blocks.reserve(payload.size() / sizeof(IndexEntry));
  for (std::string_view rest = payload; rest.size() >= sizeof(IndexEntry);
       rest.remove_prefix(sizeof(IndexEntry))) {
    IndexEntry entry{};
    memcpy(&entry, rest.data(), sizeof(entry));
    kFrameMagic.copy(entry.header.magic, kFrameMagic.size());
    if (!ParseFrameHeader({reinterpret_cast<const char*>(&entry.header), sizeof(FrameHeader)})) {
      return false;
    }
    Note(entry, contents);
  }
  contents.sealed = true;
  contents.intact_end = size_;
  return contents.info.has_value();
}

void TraceFile::Scan(uint64_t offset, FileContents& contents) const {
  while (offset < size_) {
    const std::optional<FrameHeader> header = HeaderAt(offset);
    if (!header) {
      offset = FindFrame(offset + 1, size_);
      continue;
    }
    if (offset + header->frame_size() > size_) break;
    contents.damaged_bytes += offset - contents.intact_end;
    Note({offset, *header}, contents);
    contents.intact_end = offset += header->frame_size();
    contents.sealed = header->type == FrameType::kEnd;
  }
}

absl::StatusOr<FileContents> TraceFile::ReadContents() const {
  std::string start;
  Read(0, sizeof(FrameHeader), start);
  RETURN_IF_ERROR(CheckNotRevoked());
  if (const uint16_t version = FrameVersion(start); version > kFormatVersion) {
    return absl::UnimplementedError(absl::StrFormat(
        "%s has format version %d, and this version of tracer reads up to %d. Upgrade tracer.",
        path_, version, kFormatVersion));
  }
  FileContents contents;
  if (ReadIndex(contents)) return contents;
  // Damage may have hit the first frame, but a file that is no trace should be refused quickly.
  const uint64_t first = FindFrame(0, 16 * kSearchBytes);
  if (first == size_ && !start.starts_with(kFrameMagic)) {
    return absl::InvalidArgumentError(absl::StrCat(
        path_, size_ == 0 ? " is not a trace: it is empty."
                          : " is not a trace. tracer reads its own .trace files and directories."));
  }
  contents = {};
  Scan(first, contents);
  RETURN_IF_ERROR(CheckNotRevoked());
  return contents;
}

absl::Status TraceFile::ReadPayload(const IndexEntry& entry, std::string& payload) const {
  Read(entry.offset + sizeof(FrameHeader), entry.header.payload_size, payload);
  if (PayloadIsIntact(entry.header, payload)) return absl::OkStatus();
  RETURN_IF_ERROR(CheckNotRevoked());
  return absl::DataLossError(
      absl::StrFormat("the block at byte %d of %s fails its checksum", entry.offset, path_));
}

absl::Status TraceFile::CheckNotRevoked() const {
  if (!revoked_) return absl::OkStatus();
  return absl::AbortedError(
      "this read stalled while the session evicted the data that it was reading. Read again, "
      "without pausing, or stop the session first.");
}

void TraceFile::Revoke() {
  revoked_ = true;
  // Another thread may be reading, so the number has to stay ours.
  const Fd nothing(open("/", O_PATH | O_CLOEXEC));
  dup3(nothing.get(), fd_.get(), O_CLOEXEC);
}

std::string ClosingFrames(const SessionInfo& info, std::vector<IndexEntry> blocks, uint64_t size) {
  std::string frames = SessionFrame(info);
  blocks.push_back({size, *ParseFrameHeader(frames)});
  // A reader that searches past damage must not take these copies for frames.
  for (IndexEntry& entry : blocks) std::ranges::fill(entry.header.magic, 0);
  const uint64_t index_offset = size + frames.size();
  frames += MakeFrame(FrameType::kIndex, {reinterpret_cast<const char*>(blocks.data()),
                                          blocks.size() * sizeof(IndexEntry)});
  return frames + MakeFrame(FrameType::kEnd, "", {.sequence = index_offset});
}

}  // namespace tracer::storage
