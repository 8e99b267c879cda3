// tracectl env.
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
    Print(absl::StrCat(invocation.no_export ? "" : "export ", name, "='",
                       absl::StrReplaceAll(value, {{"'", "'\\''"}}), "'\n"));
  }
  return absl::OkStatus();
}

}  // namespace tracer::cli
