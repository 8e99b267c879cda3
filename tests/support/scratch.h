// Files for a test.
#ifndef TESTS_SUPPORT_SCRATCH_H_
#define TESTS_SUPPORT_SCRATCH_H_

#include <cstdlib>
#include <filesystem>
#include <fstream>
#include <iostream>
#include <sstream>
#include <string>

#include "base/status.h"

namespace tracer::testing {

inline void Must(const absl::Status& status) {
  if (status.ok()) return;
  std::cerr << status << "\n";
  abort();
}

template <typename T>
T Must(absl::StatusOr<T> result) {
  Must(result.status());
  return *std::move(result);
}

// A directory that goes with the object.
class Scratch {
 public:
  Scratch() {
    if (mkdtemp(path_.data()) == nullptr) Must(ErrnoError(path_));
  }
  Scratch(const Scratch&) = delete;
  ~Scratch() { std::filesystem::remove_all(path_); }

  const std::string& path() const { return path_; }
  std::string operator/(const std::string& name) const { return path_ + "/" + name; }

 private:
  std::string path_ = std::filesystem::temp_directory_path() / "tracer-test-XXXXXX";
};

inline std::string ReadFile(const std::string& path) {
  std::ostringstream bytes;
  bytes << std::ifstream(path).rdbuf();
  return bytes.str();
}

inline void WriteFile(const std::string& path, std::string_view bytes) {
  unlink(path.c_str());  // truncating makes ext4 flush
  std::ofstream(path) << bytes;
}

}  // namespace tracer::testing

#endif  // TESTS_SUPPORT_SCRATCH_H_
