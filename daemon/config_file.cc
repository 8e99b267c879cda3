#include "daemon/config_file.h"

#include <CLI/CLI.hpp>
#include <regex>

#include "absl/strings/ascii.h"
#include "absl/strings/str_replace.h"
#include "absl/strings/str_split.h"
#include "absl/strings/strip.h"
#include "daemon/service/messages.h"
#include "flags/session_flags.h"

namespace tracer::daemon {
namespace {

constexpr size_t kLargestFile = 1 << 20;
constexpr size_t kLongestLine = 4096;

absl::Status Fault(const auto&... parts) {
  return absl::InvalidArgumentError(absl::StrCat(parts...));
}

absl::Status Set(CLI::App& app, const std::string& line, const char* place) {
  // A value may be quoted. Outside quotes, a # or ; after a blank starts a comment.
  static const std::regex kSetting(
      R"re(([\w-]+)\s*(?:=\s*(?:"([^"]*)"|'([^']*)'|(?![#;])(.*?)))?(?:\s+[#;].*)?)re");
  std::smatch parts;
  if (!std::regex_match(line, parts, kSetting))
    return Fault("expected KEY = VALUE or [session NAME]");
  const std::string key = absl::StrReplaceAll(absl::AsciiStrToLower(parts.str(1)), {{"_", "-"}});
  std::string value = parts.str(2) + parts.str(3) + parts.str(4);
  const CLI::Option* option = app.get_option_no_throw("--" + key);
  if (key == "duration") return Fault("a session that is always on has no duration");
  if (option == nullptr || !option->get_configurable())
    return Fault("there is no setting \"", key, "\" ", place);
  static const std::regex kLooksLikeList(R"(["']|^\[.*\]$|[^\s,]\s+[^\s,])");
  if (option->get_group().starts_with("Selection") &&
      std::regex_search(parts[4].first, parts[4].second, kLooksLikeList))
    return Fault(key, ": for several, repeat the line. Quote a name that has blanks or brackets");
  if (value.empty() && option->get_expected_max() != 0) return Fault(key, " needs a value");
  if (value.empty()) value = "true";
  try {
    app.parse(std::vector{absl::StrCat("--", key, "=", value)});
  } catch (const CLI::ParseError& error) {
    return Fault(absl::StripPrefix(error.what(), "--"));
  }
  return absl::OkStatus();
}

// What a section leaves out takes its default, not what the session had before.
absl::StatusOr<StartOptions> OptionsOf(const std::string& name, const SessionFlags& flags) {
  ASSIGN_OR_RETURN(const v1::StartSessionRequest request, flags.Request(name));
  ASSIGN_OR_RETURN(StartOptions options, FromMessage(request));
  RETURN_IF_ERROR(Check(options));
  options.if_exists = StartOptions::kResume;
  options.selection = options.selection.value_or(storage::Selection());
  options.max_bytes = options.max_bytes.value_or(kDefaultMaxBytes);
  options.max_age_ns = options.max_age_ns.value_or(0);
  options.rules = options.rules.value_or(std::vector<storage::Rule>());
  return options;
}

class Reader {
 public:
  explicit Reader(CLI::App& settings) : settings_(settings) {
    flags_.AddLimits(session_, "");
    flags_.AddSelection(session_);
    flags_.AddRules(session_);
  }

  // A fault of the line as a whole, or of the section so far.
  absl::Status Read(const std::string& line, size_t number) {
    if (line.size() > kLongestLine) return Fault("the line is longer than 4,096 bytes");
    if (line.empty() || line[0] == '#' || line[0] == ';') return absl::OkStatus();
    if (line[0] == '[') return StartSection(line);
    if (sessions_.empty()) return Set(settings_, line, "outside a session");
    RETURN_IF_ERROR(Set(session_, line, "in a session. The daemon's own come before the first"));
    // A rule's defaults may come before the rule, so that check waits for the section's end.
    const absl::StatusOr<StartOptions> options = OptionsOf(sessions_.back().name, flags_);
    if (absl::IsFailedPrecondition(options.status())) {
      if (unmet_.ok()) std::tie(unmet_, unmet_line_) = std::pair(options.status(), number);
      return absl::OkStatus();
    }
    unmet_ = absl::OkStatus();
    ASSIGN_OR_RETURN(sessions_.back(), options);
    return absl::OkStatus();
  }

  // What the section still lacks, and the line that asked for it.
  const absl::Status& unmet() const { return unmet_; }
  size_t unmet_line() const { return unmet_line_; }
  std::vector<StartOptions>& sessions() { return sessions_; }

 private:
  absl::Status StartSection(const std::string& line) {
    static const std::regex kHeading(R"re(\[\s*session\s+"?([^\]"]*?)"?\s*\]\s*(?:#.*)?)re",
                                     std::regex::icase);
    std::smatch parts;
    if (!std::regex_match(line, parts, kHeading)) return Fault("expected [session NAME]");
    const std::string name = parts.str(1);
    RETURN_IF_ERROR(CheckName(name));
    if (std::ranges::count(sessions_, name, &StartOptions::name) != 0)
      return Fault("there is a session \"", name, "\" already");
    if (sessions_.size() == kMostRunning) return Fault("the limit is ", kMostRunning, " sessions");
    flags_ = {};
    ASSIGN_OR_RETURN(sessions_.emplace_back(), OptionsOf(name, flags_));
    return absl::OkStatus();
  }

  CLI::App& settings_;
  CLI::App session_;
  SessionFlags flags_;
  std::vector<StartOptions> sessions_;
  absl::Status unmet_;
  size_t unmet_line_ = 0;
};

}  // namespace

absl::StatusOr<std::vector<StartOptions>> ReadConfigFile(const std::string& path,
                                                         CLI::App& settings) {
  ASSIGN_OR_RETURN(const std::string text, ReadFile(path, kLargestFile));
  Reader reader(settings);
  size_t number = 0;
  for (absl::string_view line : absl::StrSplit(absl::StripPrefix(text, "\xef\xbb\xbf"), '\n')) {
    line = absl::StripAsciiWhitespace(line);
    if (absl::StartsWith(line, "[") && !reader.unmet().ok()) break;
    const absl::Status status = reader.Read(std::string(line), ++number);
    if (!status.ok()) return Fault(path, ":", number, ": ", status.message());
  }
  if (reader.unmet().ok()) return std::move(reader.sessions());
  return Fault(path, ":", reader.unmet_line(), ": ", reader.unmet().message());
}

}  // namespace tracer::daemon
