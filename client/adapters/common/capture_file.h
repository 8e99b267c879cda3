// Writes a stopped capture to a file, which appears only once it is whole.
#ifndef CLIENT_ADAPTERS_COMMON_CAPTURE_FILE_H_
#define CLIENT_ADAPTERS_COMMON_CAPTURE_FILE_H_

#include <fcntl.h>
#include <unistd.h>

#include <cstdio>
#include <cstring>
#include <filesystem>
#include <string>

#include "tracer/capture.h"

namespace tracer::adapters {

inline constexpr int kAnswerTimeoutMs = 10'000;
inline constexpr int kWriteTimeoutMs = 600'000;

// `fill(fd)` gives the contents. Unless `overwrite`, a name that is taken gets a number before its
// ending, and `path` is changed to match. Sets errno and gives TRACER_FAILED if the file fails.
tracer_result WriteWhole(std::filesystem::path& path, bool overwrite, auto fill) {
  const std::string partial = path.string() + "." + std::to_string(getpid()) + ".partial";
  const int fd = open(partial.c_str(), O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0666);
  if (fd < 0) return TRACER_FAILED;
  tracer_result result = fill(fd);
  if (result == TRACER_OK && fsync(fd) != 0) result = TRACER_FAILED;
  const std::filesystem::path wanted = path;
  for (int copy = 1; result == TRACER_OK && !overwrite && link(partial.c_str(), path.c_str()) != 0;
       ++copy) {
    overwrite = errno != EEXIST;  // a file system without links
    if (!overwrite)
      path.replace_filename(wanted.stem().string() + "." + std::to_string(copy) +
                            wanted.extension().string());
  }
  if (result == TRACER_OK && overwrite && rename(partial.c_str(), path.c_str()) != 0)
    result = TRACER_FAILED;
  const int error = errno;
  close(fd);
  unlink(partial.c_str());
  errno = error;
  return result;
}

}  // namespace tracer::adapters

#endif  // CLIENT_ADAPTERS_COMMON_CAPTURE_FILE_H_
