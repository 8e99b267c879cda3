// The variables that make device runtimes load our adapters.
#ifndef CLI_ADAPTERS_H_
#define CLI_ADAPTERS_H_

#include <unistd.h>

#include <filesystem>
#include <span>
#include <string>
#include <utility>
#include <vector>

#include "base/status.h"

namespace tracer::cli {

struct Adapter {
  std::string name;
  const char* library;
  const char* variable;
  const char* separators;  // empty if the variable names one library
  const char* runtime;     // the library that it traces, if there is one

  std::filesystem::path Path() const;
  bool IsInstalled() const { return access(Path().c_str(), R_OK) == 0; }
};

std::span<const Adapter> Adapters();
// With commas between.
std::string AdapterNames();

using Variables = std::vector<std::pair<std::string, std::string>>;

// For the adapters named, or with none named, for all that this machine could use. Each value
// keeps what the variable holds now; one that has room for only another tool is left out.
absl::StatusOr<Variables> AdapterVariables(const std::vector<std::string>& names);

}  // namespace tracer::cli

#endif  // CLI_ADAPTERS_H_
