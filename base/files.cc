#include "base/files.h"

#include <fcntl.h>
#include <sys/resource.h>
#include <sys/stat.h>

#include <cstdio>
#include <filesystem>

#include "absl/random/random.h"
#include "base/text.h"

namespace tracer {
namespace {

std::string DirectoryOf(const std::string& path) {
  const std::filesystem::path parent = std::filesystem::path(path).parent_path();
  return parent.empty() ? "." : parent.string();
}

std::string TemporaryBeside(const std::string& path) {
  return absl::StrFormat("%s/.tracer-%x", DirectoryOf(path),
                         absl::Uniform<uint64_t>(absl::BitGen()));
}

absl::Status Exists(const std::string& path) {
  return absl::AlreadyExistsError(
      absl::StrCat(path, " already exists. Choose another name, or add --force to overwrite it."));
}

}  // namespace

absl::StatusOr<Fd> OpenFile(const std::string& path, int flags, mode_t mode) {
  Fd fd(open(path.c_str(), flags | O_CLOEXEC, mode));
  if (!fd.valid()) return ErrnoError("cannot open ", path);
  return fd;
}

absl::StatusOr<std::string> ReadFile(const std::string& path, size_t most_bytes) {
  ASSIGN_OR_RETURN(const Fd file, OpenFile(path, O_RDONLY));
  std::string text;
  for (char part[4096]; text.size() <= most_bytes;) {
    const ssize_t size = TEMP_FAILURE_RETRY(read(file.get(), part, sizeof(part)));
    if (size < 0) return ErrnoError("cannot read ", path);
    if (size == 0) return text;
    text.append(part, size);
  }
  return absl::OutOfRangeError(
      absl::StrCat(path, " is larger than ", FormatBytes(most_bytes), "."));
}

std::string KernelClockSource() {
  const std::string line =
      ReadFile("/sys/devices/system/clocksource/clocksource0/current_clocksource").value_or("");
  return line.substr(0, line.find('\n'));
}

absl::Status WriteAt(int fd, std::string_view bytes, uint64_t offset, const std::string& path) {
  while (!bytes.empty()) {
    const ssize_t written = pwrite(fd, bytes.data(), bytes.size(), static_cast<off_t>(offset));
    if (written < 0 && errno == EINTR) continue;
    if (written < 0) return ErrnoError("cannot write ", path);
    bytes.remove_prefix(written);
    offset += written;
  }
  return absl::OkStatus();
}

absl::Status MakeDirectories(const std::string& path, mode_t mode) {
  std::filesystem::path partial;
  for (const std::filesystem::path& part : std::filesystem::path(path)) {
    partial /= part;
    if (mkdir(partial.c_str(), mode) == 0) {
      chmod(partial.c_str(), mode);  // whatever the umask
    } else if (errno != EEXIST) {
      return ErrnoError("cannot make the directory ", partial.string());
    }
  }
  return absl::OkStatus();
}

void RaiseOpenFileLimit() {
  rlimit limit{};
  getrlimit(RLIMIT_NOFILE, &limit);
  limit.rlim_cur = limit.rlim_max;
  setrlimit(RLIMIT_NOFILE, &limit);
}

absl::StatusOr<NewFile> NewFile::Create(const std::string& path, bool overwrite, mode_t mode) {
  struct stat status {};
  if (lstat(path.c_str(), &status) == 0) {
    if (!S_ISREG(status.st_mode) && !S_ISLNK(status.st_mode)) {
      return absl::InvalidArgumentError(absl::StrCat("cannot write ", path, ": it is not a file"));
    }
    if (!overwrite) return Exists(path);
  } else if (errno != ENOENT) {
    return ErrnoError("cannot write ", path);
  }
  NewFile file(path, overwrite);
  file.fd_ = Fd(open(DirectoryOf(path).c_str(), O_TMPFILE | O_WRONLY | O_CLOEXEC, mode));
  if (!file.fd_.valid() && errno == EOPNOTSUPP) {  // NFS, for one
    file.temporary_ = TemporaryBeside(path);
    file.fd_ = Fd(open(file.temporary_.c_str(), O_CREAT | O_EXCL | O_WRONLY | O_CLOEXEC, mode));
  }
  if (!file.fd_.valid()) return ErrnoError("cannot write ", path);
  return file;
}

NewFile::NewFile(NewFile&& other) noexcept
    : path_(std::move(other.path_)),
      overwrite_(other.overwrite_),
      fd_(std::move(other.fd_)),
      temporary_(std::exchange(other.temporary_, "")),
      size_(other.size_) {}

NewFile::~NewFile() {
  if (!temporary_.empty()) unlink(temporary_.c_str());
}

absl::Status NewFile::Append(std::string_view bytes) {
  RETURN_IF_ERROR(WriteAt(fd_.get(), bytes, size_, path_));
  size_ += bytes.size();
  // A large file goes to the disk as it grows, and does not push all else out of the page cache.
  constexpr off_t kStep = 32 << 20;
  const auto done = static_cast<off_t>(size_ / kStep * kStep);
  if (done >= 4 * kStep && size_ - done < bytes.size())
    posix_fadvise(fd_.get(), 0, done, POSIX_FADV_DONTNEED);
  return absl::OkStatus();
}

absl::Status NewFile::Commit() {
  if (fsync(fd_.get()) != 0) return ErrnoError("cannot write ", path_);
  const auto link_to = [this](const std::string& target) {
    const std::string self =
        temporary_.empty() ? absl::StrCat("/proc/self/fd/", fd_.get()) : temporary_;
    return linkat(AT_FDCWD, self.c_str(), AT_FDCWD, target.c_str(), AT_SYMLINK_FOLLOW) == 0;
  };
  // Unlike rename, link refuses a name that was taken in the meantime.
  if (!link_to(path_)) {
    if (errno == EEXIST && !overwrite_) return Exists(path_);
    if (temporary_.empty()) {
      const std::string temporary = TemporaryBeside(path_);
      if (!link_to(temporary)) return ErrnoError("cannot write ", path_);
      temporary_ = temporary;
    }
    if (rename(temporary_.c_str(), path_.c_str()) != 0) return ErrnoError("cannot write ", path_);
  }
  if (const auto directory = OpenFile(DirectoryOf(path_), O_RDONLY); directory.ok()) {
    fsync(directory->get());
  }
  return absl::OkStatus();
}

std::string HostName() {
  char name[HOST_NAME_MAX + 1] = {};
  gethostname(name, HOST_NAME_MAX);
  return name;
}

}  // namespace tracer
