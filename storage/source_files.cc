#include "storage/source_files.h"

#include <algorithm>
#include <filesystem>

#include "storage/manifest.h"
#include "storage/segment.h"

namespace tracer::storage {

absl::StatusOr<std::vector<std::string>> ListTraceFiles(const std::string& directory) {
  constexpr int kDeepest = 2;  // DATA/sessions/NAME/FILE
  std::vector<std::string> paths;
  std::error_code error;
  for (std::filesystem::recursive_directory_iterator entry(directory, error), end;
       !error && entry != end; entry.increment(error)) {
    const std::string name = entry->path().filename();
    if (name.starts_with('.') || entry.depth() == kDeepest) entry.disable_recursion_pending();
    std::error_code ignored;
    if ((name == kManifestName || name.ends_with(kSegmentEnding)) &&
        entry->is_regular_file(ignored)) {
      paths.push_back(entry->path());
    }
  }
  if (error) return absl::ErrnoToStatus(error.value(), absl::StrCat("cannot read ", directory));
  std::ranges::sort(paths);
  return paths;
}

}  // namespace tracer::storage
