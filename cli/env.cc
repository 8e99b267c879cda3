// tracectl env.
#include "absl/strings/ascii.h"
#include "absl/strings/match.h"
#include "absl/strings/str_replace.h"
#include "cli/adapters.h"
#include "cli/json.h"
#include "cli/output.h"
#include "cli/verbs.h"

namespace tracer::cli {

absl::Status Env(const Invocation& invocation) {
  ASSIGN_OR_RETURN(const Variables variables, AdapterVariables(invocation.adapters));
  if (invocation.json) {
    PrintJson(variables);
    return absl::OkStatus();
  }
  for (const auto& [name, value] : variables) {
    // Only where it must be: docker's --env-file would keep the quotes.
    const bool is_plain = std::ranges::all_of(
        value, [](char c) { return absl::ascii_isalnum(c) || absl::StrContains("_/.:=+-", c); });
    const std::string quoted =
        is_plain ? value : "'" + absl::StrReplaceAll(value, {{"'", "'\\''"}}) + "'";
    Print(absl::StrCat(invocation.no_export ? "" : "export ", name, "=", quoted, "\n"));
  }
  return absl::OkStatus();
}

}  // namespace tracer::cli
