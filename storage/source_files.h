// Finds the files of a session, and keeps those of one reader open.
#ifndef STORAGE_SOURCE_FILES_H_
#define STORAGE_SOURCE_FILES_H_

#include <atomic>
#include <memory>
#include <string>
#include <vector>

#include "storage/trace_file.h"

namespace tracer::storage {

// The segments under `directory`, at any depth, oldest first, each session's manifest after its
// own.
absl::StatusOr<std::vector<std::string>> ListTraceFiles(const std::string& directory);

// Thread-safe once filled.
struct SourceFiles {
  std::vector<std::shared_ptr<TraceFile>> files;
  // Rises as the reader makes progress, so that the daemon can tell a slow one from a stalled one.
  std::atomic<uint64_t> progress = 0;
};

}  // namespace tracer::storage

#endif  // STORAGE_SOURCE_FILES_H_
