#include "storage/source.h"

#include <algorithm>
#include <filesystem>
#include <map>

#include "absl/container/flat_hash_map.h"
#include "storage/manifest.h"

namespace tracer::storage {

using Holder = SessionInfo::Holder;

// The files that belong together.
struct Source::Session {
  std::optional<SessionInfo> info;
  bool live = false;  // a daemon is writing it
  std::vector<std::pair<const TraceFile*, FileContents>> files;

  // Settles `info`, and adds the losses that only the state of the files shows.
  void Complete();
};

void Source::Session::Complete() {
  const bool has_manifest = info.has_value();
  for (const auto& [file, contents] : files) {
    if (!has_manifest && contents.info && (!info || contents.info->revision >= info->revision)) {
      info = contents.info;
    }
  }
  if (!info) info.emplace();
  if (has_manifest) {
    std::erase_if(files, [this](const auto& file) {
      return file.second.info && file.second.info->segment == info->segment;  // counted as evicted
    });
  }
  int64_t follows_ns = kMaxTimeNs;
  for (const auto& [file, contents] : files) {
    Window span{contents.blocks.empty() ? 0 : kMaxTimeNs, 0};
    for (const IndexEntry& entry : contents.blocks) {
      const BlockSummary& block = entry.header.block;
      span = {std::min(span.from_ns, block.first_ns), std::max(span.to_ns, block.last_ns)};
      if (info->start_wall_ns == 0)
        info->start_wall_ns = std::max<int64_t>(block.wall_offset_ns, 0);
    }
    info->end_ns = std::max(info->end_ns, span.to_ns);
    follows_ns = std::min(follows_ns, contents.info ? contents.info->follows_ns : 0);
    if (contents.damaged_bytes != 0) {
      info->losses.push_back(
          {Loss::kDamaged, 0, 0, info->end_ns, 0, "",
           absl::StrFormat("%d bytes of %s are unreadable", contents.damaged_bytes, file->path())});
    }
    if (!contents.sealed && !live && !(has_manifest && info->running)) {
      info->losses.push_back({Loss::kDamaged, 0, span.to_ns, info->end_ns, 0, "",
                              absl::StrCat(file->path(), " is cut short")});
    }
  }
  if (!has_manifest && follows_ns > 0 && follows_ns != kMaxTimeNs) {
    info->losses.push_back(
        {Loss::kDamaged, 0, 0, follows_ns, 0, "", "earlier segments are missing"});
  }
  if (has_manifest && info->running && !live) {
    info->losses.push_back({Loss::kDaemonDown, 0, info->end_ns, info->end_ns, 0, "",
                            "the daemon ended while the session was running"});
  }
  info->running = info->running && live;
}

absl::StatusOr<Source> Source::Open(const std::vector<std::string>& paths) {
  Source source;
  source.files_ = std::make_shared<SourceFiles>();
  std::map<std::string, Session> sessions;  // by directory, or by the path of a saved file
  for (const std::string& path : paths) {
    std::error_code error;
    const bool is_directory = std::filesystem::is_directory(path, error);
    std::vector<std::string> members = {path};
    if (is_directory) {
      ASSIGN_OR_RETURN(members, ListTraceFiles(path));
    }
    const size_t files_before = source.files_->files.size();
    for (const std::string& member : members) {
      absl::StatusOr<std::shared_ptr<TraceFile>> file = TraceFile::Open(member);
      if (is_directory && absl::IsNotFound(file.status())) continue;  // just evicted
      RETURN_IF_ERROR(file.status());
      absl::StatusOr<FileContents> contents = (*file)->ReadContents();
      const bool is_manifest = std::filesystem::path(member).filename() == kManifestName;
      if (is_directory && absl::IsInvalidArgument(contents.status())) {
        if (is_manifest) continue;
        contents = FileContents{};
      }
      RETURN_IF_ERROR(contents.status());
      const bool is_saved = contents->info && contents->info->holder == Holder::kSavedFile;
      Session& session =
          sessions[is_saved ? member : std::filesystem::path(member).parent_path().string()];
      source.files_->files.push_back(*file);
      if (contents->info && contents->info->holder == Holder::kManifest) {
        session.info = std::move(contents->info);
        session.live = Manifest::IsHeld((*file)->fd());
      } else {
        session.files.emplace_back(file->get(), *std::move(contents));
      }
    }
    if (source.files_->files.size() == files_before) {
      return absl::InvalidArgumentError(
          absl::StrCat(path, " is not a trace: the directory holds no session."));
    }
  }
  std::vector<Session> list;
  list.reserve(sessions.size());
  for (auto& [key, session] : sessions) list.push_back(std::move(session));
  RETURN_IF_ERROR(source.Merge(std::move(list)));
  return source;
}

absl::StatusOr<Source> Source::OfSession(SessionInfo info, std::shared_ptr<SourceFiles> files) {
  Source source;
  source.files_ = std::move(files);
  std::vector<Session> sessions(1);
  sessions[0] = {.info = std::move(info), .live = true};
  for (const std::shared_ptr<TraceFile>& file : source.files_->files) {
    absl::StatusOr<FileContents> contents = file->ReadContents();
    if (absl::IsInvalidArgument(contents.status())) contents = FileContents{.damaged_bytes = 1};
    RETURN_IF_ERROR(contents.status());
    sessions[0].files.emplace_back(file.get(), *std::move(contents));
    ++source.files_->progress;
  }
  RETURN_IF_ERROR(source.Merge(std::move(sessions)));
  return source;
}

absl::Status Source::Merge(std::vector<Session> sessions) {
  for (Session& session : sessions) session.Complete();
  info_ = *std::ranges::min_element(sessions, {}, [](const Session& session) {
             return session.info->start_wall_ns;
           })->info;
  info_.losses.clear();
  absl::flat_hash_map<uint64_t, size_t> last_of_stream;
  for (Session& session : sessions) {
    const int64_t shift_ns =
        std::min(session.info->start_wall_ns - info_.start_wall_ns, kMaxTimeNs);
    info_.end_ns = std::max(info_.end_ns, session.info->end_ns + shift_ns);
    info_.running = info_.running || session.info->running;
    if (sessions.size() > 1) info_.window = {};
    for (Loss& loss : session.info->losses) {
      loss.from_ns += shift_ns;
      loss.to_ns += shift_ns;
      info_.losses.push_back(std::move(loss));
    }
    for (const auto& [file, contents] : session.files) {
      for (const IndexEntry& entry : contents.blocks) {
        BlockRef block{entry.header.block, entry, file, shift_ns, true};
        for (int64_t* ns :
             {&block.summary.reach_ns, &block.summary.first_ns, &block.summary.last_ns}) {
          *ns += shift_ns;
        }
        block.summary.wall_offset_ns -= shift_ns;
        const auto [last, is_first] = last_of_stream.try_emplace(block.summary.stream);
        if (!is_first) {
          BlockRef& previous = blocks_[last->second];
          if (previous.summary.sequence >= block.summary.sequence) {
            return absl::InvalidArgumentError(absl::StrCat(
                previous.file->path(), " and ", file->path(),
                " hold the same session, or are out of order. Give only one, or their directory."));
          }
          previous.is_last = false;
        }
        last->second = blocks_.size();
        blocks_.push_back(block);
      }
    }
  }
  return absl::OkStatus();
}

uint64_t Source::bytes() const {
  uint64_t bytes = 0;
  for (const std::shared_ptr<TraceFile>& file : files_->files) bytes += file->size();
  return bytes;
}

absl::Status Source::ReadPayload(const BlockRef& block, std::string& payload) const {
  ++files_->progress;
  return block.file->ReadPayload(block.entry, payload);
}

absl::Status BlockReader::Read(const BlockRef& ref, unsigned parts, Block& block) {
  RETURN_IF_ERROR(source_.ReadPayload(ref, payload_));
  return decoder_.Decode(payload_, parts, ref.shift_ns, block) ? absl::OkStatus()
                                                               : MalformedBlock(ref);
}

absl::Status MalformedBlock(const BlockRef& ref) {
  return absl::DataLossError(absl::StrFormat("the block at byte %d of %s is malformed",
                                             ref.entry.offset, ref.file->path()));
}

}  // namespace tracer::storage
