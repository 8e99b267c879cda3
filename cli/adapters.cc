#include "cli/adapters.h"

#include <glob.h>

#include <algorithm>

#include "absl/strings/ascii.h"
#include "absl/strings/match.h"
#include "absl/strings/str_join.h"
#include "absl/strings/str_replace.h"
#include "absl/strings/str_split.h"
#include "cli/install_root.h"
#include "cli/output.h"

namespace tracer::cli {
namespace {

using Path = std::filesystem::path;

const Adapter kAdapters[] = {
    {"opencl", "libtracer_opencl.so", "OPENCL_LAYERS", ":", "libOpenCL.so"},
    {"level_zero", "libtracer_level_zero_hook.so", "LD_PRELOAD", ": ", "libze_loader.so"},
    {"cuda", "libtracer_cuda.so", "CUDA_INJECTION64_PATH", "", "libcuda.so"},
    {"nvtx", "libtracer_nvtx.so", "NVTX_INJECTION64_PATH", ""},
};

std::string Current(const char* variable) {
  const char* value = getenv(variable);
  return value == nullptr ? "" : value;
}

// Preloading touches every process, so it is left out where no program could use Level Zero.
bool HasLevelZero() {
  std::vector<std::string> directories =
      absl::StrSplit(Current("LD_LIBRARY_PATH"), ':', absl::SkipEmpty());
  directories.insert(directories.end(), {"/usr/lib*", "/usr/lib/*-linux-gnu", "/usr/local/lib*",
                                         Current("CONDA_PREFIX") + "/lib"});
  return std::ranges::any_of(directories, [](const std::string& directory) {
    glob_t found{};
    const bool any = glob((directory + "/libze_*.so.1").c_str(), 0, nullptr, &found) == 0;
    globfree(&found);
    return any;
  });
}

void Add(const Adapter& adapter, const Path& library, Variables& variables) {
  const std::string current = Current(adapter.variable);
  std::vector<std::string> list = {current};
  if (adapter.separators[0] != '\0')
    list = absl::StrSplit(current, absl::ByAnyChar(adapter.separators));
  std::erase_if(list, [&](const Path& other) {
    return other.empty() || other.filename() == library.filename();
  });
  if (library.string().find_first_of(adapter.separators) != std::string::npos) {
    return Say(absl::StrCat(adapter.name, " is not traced: ", adapter.variable,
                            " cannot hold the path ", library.string()));
  }
  if (adapter.separators[0] == '\0' && !list.empty()) {
    return Say(absl::StrCat(adapter.name, " is not traced: ", adapter.variable, " already names ",
                            current));
  }
  // ocl-icd cuts its variable after the first layer, so children inherit only that. A sanitizer
  // must stay the first to be preloaded.
  list.insert(adapter.name == "opencl" ? list.begin() : list.end(), library);
  variables.emplace_back(adapter.variable, absl::StrJoin(list, ":"));
  if (adapter.name != "level_zero") return;
  variables.emplace_back("ZE_ENABLE_TRACING_LAYER", "1");
  // Or a program built with AddressSanitizer would refuse to start.
  if (const std::string asan = Current("ASAN_OPTIONS");
      !absl::StrContains(asan, "verify_asan_link_order")) {
    variables.emplace_back("ASAN_OPTIONS",
                           (asan.empty() ? "" : asan + ":") + "verify_asan_link_order=0");
  }
}

}  // namespace

std::filesystem::path Adapter::Path() const { return InstallRoot() / "lib/tracer" / library; }

std::span<const Adapter> Adapters() { return kAdapters; }

std::string AdapterNames() {
  return absl::StrJoin(kAdapters, ", ",
                       [](std::string* out, const Adapter& adapter) { *out += adapter.name; });
}

absl::StatusOr<Variables> AdapterVariables(const std::vector<std::string>& names) {
  std::vector<std::string> wanted;
  for (const std::string& name : names) {
    wanted.push_back(
        absl::StrReplaceAll(absl::AsciiStrToLower(absl::StripAsciiWhitespace(name)), {{"-", "_"}}));
    if (wanted.back() != "none" &&
        std::ranges::count(kAdapters, wanted.back(), &Adapter::name) == 0) {
      return absl::InvalidArgumentError(
          absl::StrCat("--adapters: \"", name, "\" is not ", AdapterNames(), " or none."));
    }
  }
  Variables variables;
  for (const Adapter& adapter : kAdapters) {
    const Path library = adapter.Path();
    const bool is_named = std::ranges::count(wanted, adapter.name) != 0;
    if (!is_named && (!wanted.empty() || (adapter.name == "level_zero" && !HasLevelZero())))
      continue;
    if (adapter.IsInstalled()) {
      Add(adapter, library, variables);
    } else if (is_named) {
      return absl::NotFoundError(absl::StrCat(
          "the ", adapter.name, " adapter is not installed: there is no ", library.string(),
          adapter.name == "cuda" ? ". Build tracer where the CUDA toolkit is." : "."));
    }
  }
  return variables;
}

}  // namespace tracer::cli
