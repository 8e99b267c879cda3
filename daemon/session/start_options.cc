#include "daemon/session/start_options.h"

#include <algorithm>

#include "absl/strings/ascii.h"
#include "base/text.h"
#include "storage/session_store.h"

namespace tracer::daemon {
namespace {

constexpr size_t kLongestName = 64;
constexpr size_t kMostRules = 16;
constexpr uint64_t kSmallestBudget = 64 << 10;
constexpr size_t kLargestSelectionBytes = 8 << 10;

absl::Status CheckRules(const std::vector<storage::Rule>& rules) {
  if (rules.size() > kMostRules)
    return absl::InvalidArgumentError(
        absl::StrCat("a session may have at most ", kMostRules, " rules."));
  for (const storage::Rule& rule : rules) {
    const auto [least, most] =
        std::minmax({rule.limit_ns, rule.before_ns, rule.after_ns, rule.min_interval_ns});
    const char* fault =
        rule.name.size() > 256                    ? "name is longer than 256 bytes"
        : least < 0 || most > storage::kMaxTimeNs ? "times must lie between 0 and 36 years"
        : rule.kind == storage::Rule::kSlow && rule.limit_ns == 0 ? "limit must be above 0"
        : rule.max_bytes < kSmallestBudget                        ? "budget must be at least 64 KiB"
                                                                  : nullptr;
    if (fault != nullptr) return absl::InvalidArgumentError(absl::StrCat("a rule's ", fault, "."));
  }
  return absl::OkStatus();
}

}  // namespace

bool Changes(const StartOptions& options, const storage::SessionInfo& old) {
  return options.selection.value_or(old.selection) != old.selection ||
         options.max_bytes.value_or(old.limits.max_bytes) != old.limits.max_bytes ||
         options.max_age_ns.value_or(old.limits.max_age_ns) != old.limits.max_age_ns ||
         options.rules.value_or(old.rules) != old.rules || options.duration_ns != 0 ||
         options.if_exists == StartOptions::kReplace;
}

absl::Status Check(const StartOptions& options) {
  RETURN_IF_ERROR(CheckName(options.name));
  if (const uint64_t bytes = options.max_bytes.value_or(0);
      bytes != 0 && bytes < storage::kSmallestMaxBytes) {
    return absl::InvalidArgumentError(absl::StrCat("the size limit is ", FormatBytes(bytes),
                                                   ", and must be at least ",
                                                   FormatBytes(storage::kSmallestMaxBytes), "."));
  }
  for (const int64_t ns : {options.max_age_ns.value_or(0), options.duration_ns}) {
    if (ns < 0 || ns > storage::kMaxTimeNs) {
      return absl::InvalidArgumentError("an age or a duration must lie between 0 and 36 years.");
    }
  }
  if (options.rules) RETURN_IF_ERROR(CheckRules(*options.rules));
  std::string selection;
  if (options.selection) storage::ByteWriter{selection}(*options.selection);
  if (selection.size() <= kLargestSelectionBytes) return absl::OkStatus();
  return absl::InvalidArgumentError("the selection is longer than the limit of 8 KiB.");
}

absl::Status CheckName(const std::string& name) {
  const auto allowed = [](char c) {
    return absl::ascii_isalnum(c) || c == '_' || c == '-' || c == '.';
  };
  if (name.size() <= kLongestName && absl::ascii_isalnum(name[0]) &&
      std::ranges::all_of(name, allowed) && !name.ends_with(".trace")) {
    return absl::OkStatus();
  }
  return absl::InvalidArgumentError(absl::StrCat(
      "\"", Printable(name.substr(0, 2 * kLongestName)),
      "\" is not a session name. Use up to 64 letters, digits, '_', '-' and '.', starting with a "
      "letter or digit and not ending in \".trace\"."));
}

}  // namespace tracer::daemon
