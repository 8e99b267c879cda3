#include "daemon/ingest/descriptor_store.h"

#include <sys/mman.h>
#include <sys/stat.h>
#include <systemd/sd-daemon.h>

#include "absl/strings/numbers.h"

namespace tracer::daemon {
namespace {

constexpr char kMarkerName[] = "marker";
// All names come back in one environment variable, which the kernel limits to 128 KiB. Six digits
// leave room for the unit's FileDescriptorStoreMax.
constexpr DescriptorStore::Key kLastKey = 999'999;
// With two descriptors each, and the marker, they fit FileDescriptorStoreMax.
constexpr size_t kMostKept = 8191;

// Without FDPOLL=0, systemd would drop a connection, and any ring in it, when its client exits.
void Store(const std::string& name, int fd) {
  sd_pid_notify_with_fds(0, 0, absl::StrCat("FDSTORE=1\nFDPOLL=0\nFDNAME=", name).c_str(), &fd, 1);
}

}  // namespace

DescriptorStore::DescriptorStore(int socket, std::multimap<std::string, Fd>&& stored) {
  for (auto& [name, fd] : stored) {
    if (Key key = 0; absl::SimpleAtoi(name, &key)) {
      Kept& kept = kept_[key];
      (sd_is_socket(fd.get(), AF_UNIX, 0, -1) > 0 ? kept.connection : kept.ring) = std::move(fd);
      used_.insert(key);
      last_key_ = std::max(last_key_, key);
    } else if (name == kMarkerName) {
      marker_ = std::move(fd);
    }
  }
  struct stat status {};
  fstat(socket, &status);
  socket_inode_ = status.st_ino;
  ino_t marked = 0;
  missed_nothing_ = pread(marker_.get(), &marked, sizeof(marked), 0) > 0 && marked == socket_inode_;
  if (!marker_.valid()) {
    marker_ = Fd(memfd_create("tracerd-marker", MFD_CLOEXEC));
    Store(kMarkerName, marker_.get());
  }
}

void DescriptorStore::WriteMarker(ino_t inode) {
  if (used_.size() >= kMostKept) inode = 0;
  if (marker_.valid()) std::ignore = pwrite(marker_.get(), &inode, sizeof(inode), 0);
}

DescriptorStore::Key DescriptorStore::Keep(int connection) {
  if (!marker_.valid() || used_.size() >= kMostKept) return 0;
  do last_key_ = last_key_ % kLastKey + 1;
  while (!used_.insert(last_key_).second);
  Store(absl::StrCat(last_key_), connection);
  return last_key_;
}

void DescriptorStore::AddRing(Key key, int ring) {
  if (used_.contains(key)) Store(absl::StrCat(key), ring);
}

void DescriptorStore::Remove(Key key) {
  if (used_.erase(key) != 0) sd_notifyf(0, "FDSTOREREMOVE=1\nFDNAME=%u", key);
}

}  // namespace tracer::daemon
