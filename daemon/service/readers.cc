#include "daemon/service/readers.h"

#include <sys/stat.h>

namespace tracer::daemon {
namespace {

constexpr size_t kMostReaders = 16;

}  // namespace

absl::StatusOr<std::shared_ptr<storage::SourceFiles>> Readers::Open(Session& session) {
  Poll();
  if (readers_.size() >= kMostReaders) {
    return absl::ResourceExhaustedError(absl::StrFormat(
        "the daemon is serving %d reads, its limit. Try again when one has ended.", kMostReaders));
  }
  auto files = std::make_shared<storage::SourceFiles>();
  ASSIGN_OR_RETURN(files->files, session.store().OpenSegments());
  readers_.push_back({files, 0, ClockNs(CLOCK_MONOTONIC)});
  return files;
}

void Readers::Poll() {
  const int64_t now_ns = ClockNs(CLOCK_MONOTONIC);
  std::erase_if(readers_, [&](Reader& reader) {
    const std::shared_ptr<storage::SourceFiles> files = reader.files.lock();
    if (files == nullptr) return true;
    if (const uint64_t progress = files->progress; progress != reader.progress) {
      reader = {files, progress, now_ns};
    }
    if (now_ns - reader.progress_ns < stall_ns_) return false;
    for (const std::shared_ptr<storage::TraceFile>& file : files->files) {
      struct stat status {};
      if (fstat(file->fd(), &status) == 0 && status.st_nlink == 0) file->Revoke();
    }
    return false;
  });
}

}  // namespace tracer::daemon
