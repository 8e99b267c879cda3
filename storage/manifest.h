// The file that says what a session is and what it has lost. It has two fixed slots that are
// overwritten in turn, so an update needs no free disk space and a torn one leaves the last.
#ifndef STORAGE_MANIFEST_H_
#define STORAGE_MANIFEST_H_

#include <string>

#include "base/files.h"
#include "storage/session_info.h"

namespace tracer::storage {

inline constexpr char kManifestName[] = "manifest";
inline constexpr size_t kManifestSlotBytes = 40 << 10;
inline constexpr size_t kManifestBytes = 2 * kManifestSlotBytes;

// Holds a lock on the file for as long as it lives.
class Manifest {
 public:
  // Makes the file if it is not there.
  static absl::StatusOr<Manifest> Open(const std::string& directory);

  // Whether a daemon has the manifest at `fd` open.
  static bool IsHeld(int fd);

  // Raises the revision.
  absl::Status Write(SessionInfo& info);

 private:
  Manifest(std::string path, Fd fd) : path_(std::move(path)), fd_(std::move(fd)) {}

  std::string path_;
  Fd fd_;
};

}  // namespace tracer::storage

#endif  // STORAGE_MANIFEST_H_
