#include "storage/manifest.h"

#include <fcntl.h>

namespace tracer::storage {

absl::StatusOr<Manifest> Manifest::Open(const std::string& directory) {
  std::string path = absl::StrCat(directory, "/", kManifestName);
  ASSIGN_OR_RETURN(Fd fd, OpenFile(path, O_RDWR | O_CREAT));
  if (lseek(fd.get(), 0, SEEK_END) == 0) {
    RETURN_IF_ERROR(WriteAt(fd.get(), std::string(kManifestBytes, '\0'), 0, path));
  }
  // Only tells readers that the session is live, so a file system without locks does no harm.
  flock lock{.l_type = F_WRLCK};
  fcntl(fd.get(), F_OFD_SETLK, &lock);
  return Manifest(std::move(path), std::move(fd));
}

bool Manifest::IsHeld(int fd) {
  flock lock{.l_type = F_RDLCK};
  return fcntl(fd, F_OFD_GETLK, &lock) == 0 && lock.l_type != F_UNLCK;
}

absl::Status Manifest::Write(SessionInfo& info) {
  ++info.revision;
  const std::string frame = SessionFrame(info);
  absl::Status status =
      frame.size() > kManifestSlotBytes
          ? absl::InternalError("the session's description is too long")
          : WriteAt(fd_.get(), frame, info.revision % 2 * kManifestSlotBytes, path_);
  if (!status.ok()) --info.revision;  // the other slot is now the only good one
  return status;
}

}  // namespace tracer::storage
