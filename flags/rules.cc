#include "flags/rules.h"

#include "absl/strings/ascii.h"
#include "absl/strings/str_split.h"
#include "base/text.h"
#include "base/units.h"

namespace tracer {
namespace {

// Returns false if `part` is no setting.
absl::StatusOr<bool> ApplySetting(const std::string& part, v1::Rule& rule) {
  const std::pair<std::string, std::string> sides = absl::StrSplit(part, absl::MaxSplits('=', 1));
  const std::string key = absl::AsciiStrToLower(absl::StripAsciiWhitespace(sides.first));
  if (part.find('=') == std::string::npos) return false;
  if (key == "budget") {
    ASSIGN_OR_RETURN(const uint64_t bytes, ParseSize(sides.second));
    rule.set_max_bytes(bytes);
    return true;
  }
  if (key != "before" && key != "after" && key != "interval") return false;
  ASSIGN_OR_RETURN(const int64_t ns, ParseDuration(sides.second));
  key == "before"  ? rule.set_before_ns(ns)
  : key == "after" ? rule.set_after_ns(ns)
                   : rule.set_min_interval_ns(ns);
  return true;
}

}  // namespace

absl::StatusOr<v1::Rule> ParseRule(v1::Rule::Kind kind, std::string text) {
  v1::Rule rule;
  rule.set_kind(kind);
  // From the right, since a kernel's name may hold commas.
  while (!text.empty()) {
    const size_t comma = text.rfind(',');
    if (comma == std::string::npos && kind != v1::Rule::DEATH) break;
    const std::string part = text.substr(comma + 1);
    ASSIGN_OR_RETURN(const bool applied, ApplySetting(part, rule));
    const bool may_be_name = kind == v1::Rule::SLOW
                                 ? text.rfind('=', comma) == std::string::npos
                                 : kind == v1::Rule::TRIGGER && part.find('=') == std::string::npos;
    if (!applied && may_be_name) break;
    if (!applied)
      return absl::InvalidArgumentError(
          absl::StrCat("\"", part, "\" is not before=, after=, interval= or budget="));
    text.resize(comma == std::string::npos ? 0 : comma);
  }
  if (kind == v1::Rule::SLOW) {
    const size_t equals = text.rfind('=');
    ASSIGN_OR_RETURN(const int64_t limit_ns, ParseDuration(text.substr(equals + 1)));
    rule.set_limit_ns(limit_ns);
    text.resize(equals == std::string::npos ? 0 : equals);
  }
  rule.set_name(ValidUtf8(std::string(absl::StripAsciiWhitespace(text))));
  return rule;
}

}  // namespace tracer
