// System calls as the client needs them. libc's wrappers for open, read, close, connect and send
// are cancellation points, and a trace point must not be one. Others are newer than glibc 2.17.
// All of these may change errno.
#ifndef CLIENT_SYSTEM_H_
#define CLIENT_SYSTEM_H_

#include <fcntl.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <unistd.h>

#include <cerrno>
#include <cstddef>
#include <cstdint>
#include <ctime>

namespace tracer::client {

class KeepErrno {
 public:
  KeepErrno() = default;
  KeepErrno(const KeepErrno&) = delete;
  ~KeepErrno() { errno = saved_; }

 private:
  const int saved_ = errno;
};

inline int Open(int dir, const char* path, int flags) {
  return static_cast<int>(syscall(SYS_openat, dir, path, flags | O_CLOEXEC));
}

inline void Close(int fd) {
  if (fd >= 0) syscall(SYS_close, fd);
}

// Returns the count of bytes read, or 0.
inline size_t ReadSmallFile(int dir, const char* path, void* buffer, size_t size) {
  const int fd = Open(dir, path, O_RDONLY | O_NONBLOCK);
  const long count = fd < 0 ? 0 : syscall(SYS_read, fd, buffer, size);
  Close(fd);
  return count > 0 ? count : 0;
}

// Returns null on failure. With `at`, replaces what is mapped there.
inline void* Map(void* at, size_t size, int flags, int fd = -1, off_t offset = 0) {
  flags |= MAP_NORESERVE | (at != nullptr ? MAP_FIXED : 0) | (fd < 0 ? MAP_ANONYMOUS : 0);
  void* memory = mmap(at, size, PROT_READ | PROT_WRITE, flags, fd, offset);
  return memory == MAP_FAILED ? nullptr : memory;
}

// Memory that the child of any kind of fork sees as zeros.
inline void* MapWipedOnFork(size_t size) {
  void* memory = Map(nullptr, size, MAP_PRIVATE);
  if (memory != nullptr) madvise(memory, size, MADV_WIPEONFORK);
  return memory;
}

// Returns -1 on failure.
inline int CreateMemoryFile(const char* name, size_t size) {
  // Growing a file past this limit would raise SIGXFSZ.
  rlimit limit{};
  if (getrlimit(RLIMIT_FSIZE, &limit) != 0 || limit.rlim_cur < size) return -1;
  const int fd = static_cast<int>(syscall(SYS_memfd_create, name, MFD_CLOEXEC | MFD_ALLOW_SEALING));
  if (fd < 0 || ftruncate(fd, static_cast<off_t>(size)) == 0) return fd;
  Close(fd);
  return -1;
}

inline int64_t ClockNs(clockid_t clock) {
  timespec now{};
  clock_gettime(clock, &now);
  return now.tv_sec * 1'000'000'000 + now.tv_nsec;
}

// A descriptor kept between calls. The program may close it and reuse its number at any time.
// All zeros means none.
class KeptFd {
 public:
  // Takes `fd`, which may be -1, and closes the previous one if that is still ours.
  void Reset(int fd = -1) {
    Close(Get());
    // A program that closed a standard stream would otherwise print into our file.
    if (fd >= 0 && fd <= STDERR_FILENO) {
      const int low = fd;
      fd = fcntl(low, F_DUPFD_CLOEXEC, STDERR_FILENO + 1);
      Close(low);
    }
    struct stat status {};
    fd_ = fd >= 0 && syscall(SYS_fstat, fd, &status) == 0 ? fd : 0;
    device_ = status.st_dev;
    inode_ = status.st_ino;
  }

  // Returns -1 unless the number still means the same file.
  int Get() const {
    struct stat status {};
    const bool same = fd_ != 0 && syscall(SYS_fstat, fd_, &status) == 0 &&
                      status.st_dev == device_ && status.st_ino == inode_;
    return same ? fd_ : -1;
  }

 private:
  int fd_;
  dev_t device_;
  ino_t inode_;
};

}  // namespace tracer::client

#endif  // CLIENT_SYSTEM_H_
