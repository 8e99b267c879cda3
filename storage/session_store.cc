#include "storage/session_store.h"

#include <fcntl.h>

#include <algorithm>
#include <filesystem>

#include "storage/source_files.h"

namespace tracer::storage {
namespace {

constexpr uint64_t kSegmentsPerLimit = 16;
constexpr uint64_t kLargestSegmentBytes = 64 << 20;
// Readers of an open segment have to visit each of its blocks.
constexpr size_t kMostBlocksPerSegment = 16384;

uint64_t SegmentBytes(const Limits& limits) {
  return limits.max_bytes == 0
             ? kLargestSegmentBytes
             : std::min(limits.max_bytes / kSegmentsPerLimit, kLargestSegmentBytes);
}

}  // namespace

SessionStore::SessionStore(std::string directory, Manifest manifest, SessionInfo info,
                           Worker& syncer)
    : directory_(std::move(directory)),
      manifest_(std::move(manifest)),
      info_(std::move(info)),
      syncer_(&syncer),
      last_number_(info_.segment) {}

absl::StatusOr<SessionStore> SessionStore::Create(const std::string& directory, SessionInfo info,
                                                  Worker& syncer, bool durable) {
  RETURN_IF_ERROR(MakeDirectories(directory, 0700));
  absl::StatusOr<Manifest> manifest = Manifest::Open(directory);
  absl::Status status = manifest.ok() ? manifest->Write(info) : manifest.status();
  if (!status.ok()) {
    unlink(absl::StrCat(directory, "/", kManifestName).c_str());
    rmdir(directory.c_str());
    return status;
  }
  SessionStore store(directory, *std::move(manifest), std::move(info), syncer);
  store.durable_ = durable;
  store.SyncDirectory();
  return store;
}

absl::StatusOr<SessionStore> SessionStore::Recover(const std::string& directory, Worker& syncer,
                                                   std::vector<Unfinished>& unfinished) {
  ASSIGN_OR_RETURN(const std::vector<std::string> paths, ListTraceFiles(directory));
  // Each segment has a copy of the description, in case the manifest is damaged.
  std::optional<SessionInfo> info;
  for (auto path = paths.rbegin(); path != paths.rend() && !info; ++path) {
    ASSIGN_OR_RETURN(const std::shared_ptr<TraceFile> file, TraceFile::Open(*path));
    absl::StatusOr<FileContents> contents = file->ReadContents();
    if (absl::IsUnimplemented(contents.status())) return contents.status();
    if (contents.ok()) info = std::move(contents->info);
  }
  if (!info) return absl::NotFoundError(absl::StrCat(directory, " holds no session"));
  if (info->holder != SessionInfo::Holder::kManifest) info->segment = 0;
  info->holder = SessionInfo::Holder::kManifest;
  ASSIGN_OR_RETURN(Manifest manifest, Manifest::Open(directory));
  SessionStore store(directory, std::move(manifest), *std::move(info), syncer);

  std::map<uint64_t, std::vector<std::pair<const std::string*, IndexEntry>>> streams;
  for (const std::string& path : paths) {
    if (!path.ends_with(kSegmentEnding)) continue;
    std::vector<IndexEntry> blocks;
    ASSIGN_OR_RETURN(Segment segment, Segment::Recover(path, store.info_, syncer, blocks));
    store.last_number_ = std::max(store.last_number_, segment.number());
    // Its eviction was counted, and then the daemon died.
    if (segment.number() == store.info_.segment || blocks.empty()) {
      segment.Remove(syncer);
      continue;
    }
    for (const IndexEntry& entry : blocks) {
      auto& newest = streams[entry.header.block.stream];
      if (newest.size() == 4) newest.erase(newest.begin());
      newest.emplace_back(&path, entry);
      if ((entry.header.block.flags & BlockSummary::kEndsStream) != 0) {
        streams.erase(entry.header.block.stream);
      }
    }
    User& user = store.users_[segment.uid()];
    user.bytes += segment.bytes();
    user.sealed_ns = segment.span().to_ns;
    store.info_.end_ns = std::max(store.info_.end_ns, user.sealed_ns);
    user.segments.push_back(std::move(segment));
  }
  for (const auto& [stream, newest] : streams) {
    for (auto block = newest.rbegin(); block != newest.rend(); ++block) {
      ASSIGN_OR_RETURN(const std::shared_ptr<TraceFile> file, TraceFile::Open(*block->first));
      Unfinished last{block->second.header.block};
      last.summary.sequence = newest.back().second.header.block.sequence;
      if (!file->ReadPayload(block->second, last.payload).ok()) continue;
      unfinished.push_back(std::move(last));
      break;
    }
  }
  return store;
}

absl::Status SessionStore::Append(uint32_t uid, std::string_view frame) {
  const BlockSummary block = ParseFrameHeader(frame)->block;
  info_.end_ns = std::max(info_.end_ns, block.last_ns);
  absl::Status status = AppendOrFail(users_[uid], uid, frame);
  if (!status.ok() && (block.flags & (BlockSummary::kHasRecords | BlockSummary::kHasLosses)) != 0) {
    info_.AddLoss({Loss::kWriteFailed, block.records + block.dropped, block.first_ns, block.last_ns,
                   0, "", std::string(status.message())});
  }
  return status;
}

absl::Status SessionStore::AppendOrFail(User& user, uint32_t uid, std::string_view frame) {
  // A new segment has the description twice.
  if (!MakeRoom(frame.size() + 2 * SessionFrame(info_).size() + 1024)) {
    return absl::ResourceExhaustedError("one block is larger than the session's --max-size");
  }
  if (user.segments.empty() || !user.segments.back().is_open()) {
    SessionInfo opening = info_;
    opening.holder = SessionInfo::Holder::kSegment;
    opening.segment = ++last_number_;
    opening.follows_ns = user.sealed_ns;
    opening.resume.clear();
    ASSIGN_OR_RETURN(Segment segment, Segment::Create(directory_, uid, opening));
    user.bytes += segment.bytes();
    user.segments.push_back(std::move(segment));
  }
  Segment& segment = user.segments.back();
  const uint64_t before = segment.bytes();
  RETURN_IF_ERROR(segment.Append(frame));
  user.bytes += segment.bytes() - before;
  // Blocks that only carry state over must not themselves cause the next rotation.
  const bool full = segment.bytes() >= SegmentBytes(info_.limits) ||
                    segment.block_count() >= kMostBlocksPerSegment;
  if (full && segment.records() + segment.dropped() != 0) Seal(user);
  return absl::OkStatus();
}

bool SessionStore::MakeRoom(uint64_t bytes) {
  const uint64_t limit = info_.limits.max_bytes;
  if (limit == 0) return true;
  if (kManifestBytes + bytes > limit) return false;
  while (true) {
    uint64_t total = kManifestBytes + bytes;
    User* largest = nullptr;
    for (auto& [uid, user] : users_) {
      total += user.bytes;
      if (largest == nullptr || user.bytes > largest->bytes) largest = &user;
    }
    if (total <= limit) return true;
    EvictOldest(*largest);
  }
}

void SessionStore::Seal(User& user) {
  if (user.segments.empty() || !user.segments.back().is_open()) return;
  Segment& segment = user.segments.back();
  user.bytes -= segment.bytes();
  segment.Seal(info_, durable_ ? syncer_ : nullptr);
  user.bytes += segment.bytes();
  user.sealed_ns = std::max(user.sealed_ns, segment.span().to_ns);
  ++user.generation;
  SyncDirectory();
}

void SessionStore::EvictOldest(User& user) {
  Segment& segment = user.segments.front();
  const Window span = segment.span();
  const auto count_in = [&](SessionInfo& info) {
    if (segment.records() != 0)
      info.AddLoss({Loss::kEvicted, segment.records(), span.from_ns, span.to_ns});
    if (segment.dropped() != 0)
      info.AddLoss({Loss::kDropped, segment.dropped(), span.from_ns, span.to_ns});
  };
  count_in(info_);
  if (held_) {
    const auto file =
        span.to_ns >= held_->from_ns ? TraceFile::Open(segment.path()).value_or(nullptr) : nullptr;
    if (file != nullptr) {
      held_->files.push_back(file);
      held_->bytes += file->size();
    } else {
      count_in(held_->info);
    }
  }
  info_.segment = segment.number();
  SaveInfo().IgnoreError();  // the limit has to hold regardless
  if (segment.is_open()) ++user.generation;
  user.bytes -= segment.bytes();
  segment.Remove(*syncer_);
  user.segments.pop_front();
}

uint64_t SessionStore::Generation(uint32_t uid) const {
  const auto user = users_.find(uid);
  return user == users_.end() ? 1 : user->second.generation;
}

void SessionStore::Expire(int64_t now_ns) {
  const int64_t max_age_ns = info_.limits.max_age_ns;
  if (max_age_ns == 0) return;
  for (auto& [uid, user] : users_) {
    if (!user.segments.empty() &&
        user.segments.back().records() + user.segments.back().dropped() != 0 &&
        now_ns - user.segments.back().span().from_ns > max_age_ns / int64_t{kSegmentsPerLimit}) {
      Seal(user);
    }
    while (!user.segments.empty() && !user.segments.front().is_open() &&
           now_ns - user.segments.front().span().to_ns > max_age_ns) {
      EvictOldest(user);
    }
  }
}

void SessionStore::SealAll() {
  for (auto& [uid, user] : users_) Seal(user);
  SyncDirectory();
}

absl::Status SessionStore::SaveInfo() { return manifest_.Write(info_); }

void SessionStore::SyncDirectory() {
  if (!durable_) return;
  syncer_->Add([directory = directory_] {
    for (const char* name : {kManifestName, ".", ".."}) {
      if (const auto fd = OpenFile(absl::StrCat(directory, "/", name), O_RDONLY); fd.ok()) {
        fsync(fd->get());
      }
    }
  });
}

absl::StatusOr<std::vector<std::shared_ptr<TraceFile>>> SessionStore::OpenSegments() const {
  std::vector<std::shared_ptr<TraceFile>> files;
  for (const auto& [uid, user] : users_) {
    for (const Segment& segment : user.segments) {
      ASSIGN_OR_RETURN(files.emplace_back(), TraceFile::Open(segment.path()));
    }
  }
  return files;
}

void SessionStore::Hold(int64_t from_ns) {
  if (!held_) held_ = {from_ns, info_};
  held_->from_ns = std::min(held_->from_ns, from_ns);
}

SessionStore::Totals SessionStore::totals() const {
  Totals totals{.bytes = kManifestBytes};
  for (const auto& [uid, user] : users_) {
    totals.bytes += user.bytes;
    for (const Segment& segment : user.segments) {
      totals.records += segment.records();
      totals.dropped += segment.dropped();
    }
  }
  for (const Loss& loss : info_.losses) {
    (loss.cause == Loss::kEvicted ? totals.evicted : totals.dropped) += loss.records;
  }
  return totals;
}

void SessionStore::Remove() {
  // Renamed first, so that a crash cannot leave half a session under the old name.
  const std::filesystem::path path(directory_);
  const std::filesystem::path doomed =
      path.parent_path() / absl::StrFormat(".deleted-%x", info_.id);
  std::error_code error;
  std::filesystem::rename(path, doomed, error);
  users_.clear();
  syncer_->Add([target = error ? path : doomed] {
    std::error_code ignored;
    std::filesystem::remove_all(target, ignored);
  });
}

}  // namespace tracer::storage
