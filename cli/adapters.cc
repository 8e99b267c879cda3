#include "cli/adapters.h"

#include <algorithm>

#include "absl/strings/str_join.h"
#include "absl/strings/str_split.h"
#include "cli/private_daemon.h"

namespace tracer::cli {

absl::StatusOr<Variables> AdapterVariables() {
  const std::filesystem::path layer = InstallRoot() / "lib/tracer/libtracer_opencl.so";
  if (access(layer.c_str(), R_OK) != 0)
    return ErrnoError("the installation is incomplete: ", layer.string());
  const char* current = getenv("OPENCL_LAYERS");
  std::vector<std::string> layers =
      absl::StrSplit(current == nullptr ? "" : current, ':', absl::SkipEmpty());
  std::erase_if(layers, [&](const std::filesystem::path& other) {
    return other.filename() == layer.filename();
  });
  // First, since ocl-icd cuts the variable after the first layer and children inherit only that.
  layers.insert(layers.begin(), layer);
  return Variables{{"OPENCL_LAYERS", absl::StrJoin(layers, ":")}};
}

}  // namespace tracer::cli
