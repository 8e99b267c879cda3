// The variables that make device runtimes load our adapters.
#ifndef CLI_ADAPTERS_H_
#define CLI_ADAPTERS_H_

#include <string>
#include <utility>
#include <vector>

#include "base/status.h"

namespace tracer::cli {

using Variables = std::vector<std::pair<std::string, std::string>>;

// Each value keeps what the variable holds now.
absl::StatusOr<Variables> AdapterVariables();

}  // namespace tracer::cli

#endif  // CLI_ADAPTERS_H_
