#ifndef CLI_INSTALL_ROOT_H_
#define CLI_INSTALL_ROOT_H_

#include <filesystem>

namespace tracer::cli {

// The directory that holds bin/ and lib/, wherever it has been moved.
inline std::filesystem::path InstallRoot() {
  std::error_code ignored;
  return std::filesystem::read_symlink("/proc/self/exe", ignored).parent_path().parent_path();
}

}  // namespace tracer::cli

#endif  // CLI_INSTALL_ROOT_H_
