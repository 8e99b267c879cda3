#include "storage/segment.h"

#include <fcntl.h>

#include <filesystem>
#include <memory>

#include "absl/strings/numbers.h"
#include "absl/strings/str_split.h"

namespace tracer::storage {
namespace {

// For the losses that the closing copy of the session's description may have gained.
constexpr uint64_t kDescriptionGrowth = 256;

}  // namespace

absl::StatusOr<Segment> Segment::Create(const std::string& directory, uint32_t uid,
                                        const SessionInfo& info) {
  Segment segment;
  segment.path_ = absl::StrFormat("%s/%08d-%d%s", directory, info.segment, uid, kSegmentEnding);
  segment.uid_ = uid;
  segment.number_ = info.segment;
  segment.follows_ns_ = info.follows_ns;
  ASSIGN_OR_RETURN(segment.fd_, OpenFile(segment.path_, O_WRONLY | O_CREAT | O_EXCL));
  const std::string frame = SessionFrame(info);
  if (absl::Status status = WriteAt(segment.fd_.get(), frame, 0, segment.path_); !status.ok()) {
    unlink(segment.path_.c_str());
    return status;
  }
  segment.size_ = frame.size();
  segment.closing_bytes_ = ClosingFrames(info, {}, 0).size() + kDescriptionGrowth;
  return segment;
}

absl::StatusOr<Segment> Segment::Recover(const std::string& path, const SessionInfo& info,
                                         Worker& syncer, std::vector<IndexEntry>& blocks) {
  Segment segment;
  segment.path_ = path;
  const std::pair<std::string, std::string> name =
      absl::StrSplit(std::filesystem::path(path).stem().string(), '-');
  if (!absl::SimpleAtoi(name.first, &segment.number_) ||
      !absl::SimpleAtoi(name.second, &segment.uid_)) {
    return absl::InvalidArgumentError(absl::StrCat(path, " is not named like a segment"));
  }
  ASSIGN_OR_RETURN(const std::shared_ptr<TraceFile> file, TraceFile::Open(path));
  absl::StatusOr<FileContents> contents = file->ReadContents();
  // The daemon died, or the power failed, before the first frame was down.
  if (absl::IsInvalidArgument(contents.status())) contents = FileContents{};
  RETURN_IF_ERROR(contents.status());
  blocks = contents->blocks;
  for (const IndexEntry& entry : blocks) segment.Count(entry.header.block);
  segment.size_ = contents->intact_end;
  if (contents->sealed) return segment;

  ASSIGN_OR_RETURN(segment.fd_, OpenFile(path, O_WRONLY));
  if (ftruncate(segment.fd_.get(), static_cast<off_t>(segment.size_)) != 0) {
    return ErrnoError("cannot repair ", path);
  }
  segment.follows_ns_ = contents->info ? contents->info->follows_ns : 0;
  segment.index_ = blocks;
  SessionInfo closing = info;
  if (contents->damaged_bytes != 0) {
    // The new index would hide it.
    closing.AddLoss({Loss::kDamaged, 0, segment.span_.from_ns, segment.span_.to_ns, 0, "", path});
  }
  segment.Seal(closing, &syncer);
  return segment;
}

void Segment::Count(const BlockSummary& block) {
  records_ += block.records;
  dropped_ += block.dropped;
  span_ = {std::min(span_.from_ns, block.first_ns), std::max(span_.to_ns, block.last_ns)};
}

absl::Status Segment::Append(std::string_view frame) {
  if (absl::Status status = WriteAt(fd_.get(), frame, size_, path_); !status.ok()) {
    // If this fails too, the next frame overwrites the piece or readers skip it.
    std::ignore = ftruncate(fd_.get(), static_cast<off_t>(size_));
    return status;
  }
  index_.push_back({size_, *ParseFrameHeader(frame)});
  Count(index_.back().header.block);
  size_ += frame.size();
  closing_bytes_ += sizeof(IndexEntry);
  return absl::OkStatus();
}

void Segment::Seal(const SessionInfo& info, Worker* syncer) {
  if (!is_open()) return;
  SessionInfo closing = info;
  closing.holder = SessionInfo::Holder::kSegment;
  closing.segment = number_;
  closing.follows_ns = follows_ns_;
  closing.resume.clear();
  const std::string frames = ClosingFrames(closing, std::exchange(index_, {}), size_);
  if (WriteAt(fd_.get(), frames, size_, path_).ok()) {
    size_ += frames.size();
  } else {
    std::ignore = ftruncate(fd_.get(), static_cast<off_t>(size_));
  }
  const auto fd = std::make_shared<Fd>(std::move(fd_));
  if (syncer != nullptr) syncer->Add([fd] { fsync(fd->get()); });
}

void Segment::Remove(Worker& syncer) {
  if (!is_open()) fd_ = Fd(open(path_.c_str(), O_PATH | O_CLOEXEC));
  unlink(path_.c_str());
  syncer.Add([fd = std::make_shared<Fd>(std::move(fd_))] {});
}

}  // namespace tracer::storage
