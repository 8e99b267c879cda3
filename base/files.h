// Descriptors and files.
#ifndef BASE_FILES_H_
#define BASE_FILES_H_

#include <sys/types.h>
#include <unistd.h>

#include <cstdint>
#include <string>
#include <string_view>
#include <utility>

#include "base/status.h"

namespace tracer {

// Owns a descriptor.
class Fd {
 public:
  Fd() = default;
  explicit Fd(int fd) : fd_(fd) {}
  Fd(Fd&& other) noexcept : fd_(std::exchange(other.fd_, -1)) {}
  Fd& operator=(Fd other) noexcept {
    std::swap(fd_, other.fd_);
    return *this;
  }
  ~Fd() {
    if (fd_ >= 0) close(fd_);
  }

  int get() const { return fd_; }
  bool valid() const { return fd_ >= 0; }
  int release() { return std::exchange(fd_, -1); }

 private:
  int fd_ = -1;
};

// Adds O_CLOEXEC.
absl::StatusOr<Fd> OpenFile(const std::string& path, int flags, mode_t mode = 0600);

// To its end, so it suits pipes and /proc. Fails if there is more than `most_bytes`.
absl::StatusOr<std::string> ReadFile(const std::string& path, size_t most_bytes = 64 << 20);

// `path` only goes into the message.
absl::Status WriteAt(int fd, std::string_view bytes, uint64_t offset, const std::string& path);

// Makes the directory and its parents. Those that it makes get `mode`.
absl::Status MakeDirectories(const std::string& path, mode_t mode);

// To the most that this process may have. Sources and daemons hold thousands.
void RaiseOpenFileLimit();

// A file that appears under its name only once it is whole and synced. If the process dies
// first, or Commit() is never called, nothing is left.
class NewFile {
 public:
  // Fails at once if `path` exists and `overwrite` is false, or if it cannot be written.
  static absl::StatusOr<NewFile> Create(const std::string& path, bool overwrite,
                                        mode_t mode = 0666);

  NewFile(NewFile&& other) noexcept;
  ~NewFile();

  absl::Status Append(std::string_view bytes);
  absl::Status Commit();

  uint64_t size() const { return size_; }

 private:
  NewFile(std::string path, bool overwrite) : path_(std::move(path)), overwrite_(overwrite) {}

  std::string path_;
  bool overwrite_;
  Fd fd_;
  std::string temporary_;  // the name that it has meanwhile, if it has one
  uint64_t size_ = 0;
};

std::string HostName();

// The counter or timer by which the kernel keeps its time.
std::string KernelClockSource();

}  // namespace tracer

#endif  // BASE_FILES_H_
