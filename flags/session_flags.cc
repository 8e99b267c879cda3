#include "flags/session_flags.h"

#include <pwd.h>

#include "absl/strings/ascii.h"
#include "absl/strings/str_split.h"
#include "flags/rules.h"
#include "flags/values.h"

namespace tracer {
namespace {

uint32_t UserId(const std::string& text) {
  uint32_t uid = 0;
  if (absl::SimpleAtoi(text, &uid)) return uid;
  if (const passwd* user = getpwnam(text.c_str())) return user->pw_uid;
  throw CLI::ValidationError("--user", "there is no user \"" + text + "\"");
}

// A comma may part a list or belong to a name, so both readings count.
void AddReadings(const std::string& text, google::protobuf::RepeatedPtrField<std::string>& list) {
  list.Add(Text(text));
  if (text.find(',') == std::string::npos) return;
  for (const absl::string_view part : absl::StrSplit(text, ',', absl::SkipWhitespace()))
    list.Add(Text(std::string(absl::StripAsciiWhitespace(part))));
}

}  // namespace

void SessionFlags::AddSelection(CLI::App& app) {
  constexpr char kGroup[] = "Selection (repeats are OR, different flags are AND)";
  AddRepeated(app, kGroup, "--category", "NAME", "Only this category",
              [this](const std::string& v) { AddReadings(v, *selection.mutable_categories()); });
  AddRepeated(
      app, kGroup, "--exclude-category", "NAME", "Not this category",
      [this](const std::string& v) { AddReadings(v, *selection.mutable_excluded_categories()); });
  AddRepeated(app, kGroup, "--pid", "PID", "Only this process", [this](const std::string& v) {
    selection.add_pids(ParseCount<int32_t>("--pid", v));
  });
  AddRepeated(app, kGroup, "--process", "GLOB", "Only processes of this name",
              [this](const std::string& v) { AddReadings(v, *selection.mutable_processes()); });
  AddRepeated(app, kGroup, "--user", "USER", "Only this user's processes, by name or number",
              [this](const std::string& v) { selection.add_uids(UserId(v)); });
  AddRepeated(app, kGroup, "--job", "JOB", "Only this job",
              [this](const std::string& v) { AddReadings(v, *selection.mutable_jobs()); });
  AddRepeated(app, kGroup, "--rank", "RANK", "Only this rank", [this](const std::string& v) {
    selection.add_ranks(ParseCount<int64_t>("--rank", v));
  });
}

void SessionFlags::AddLimits(CLI::App& app, const char* default_size) {
  AddSizeOption(
      app, "--max-size",
      absl::StrCat("Evict the oldest data past this size; 0 keeps all. Default: ", default_size),
      [this](uint64_t bytes) { limits.set_max_bytes(bytes); });
  AddDurationOption(app, "--max-age", "Evict data older than this",
                    [this](int64_t ns) { limits.set_max_age_ns(ns); });
  AddDurationOption(app, "--duration", "Stop recording after this long",
                    [this](int64_t ns) { limits.set_duration_ns(ns); });
}

void SessionFlags::AddRules(CLI::App& app) {
  constexpr char kGroup[] =
      "Snapshots (a rule may end in its own settings, as in step=1s,before=1min)";
  const auto adder = [this](const char* flag, v1::Rule::Kind kind) {
    return [this, flag, kind](const std::string& text) {
      rules.push_back(OrThrow(flag, ParseRule(kind, text)));
    };
  };
  AddRepeated(app, kGroup, "--on-trigger", "GLOB", "When a program fires this trigger",
              adder("--on-trigger", v1::Rule::TRIGGER));
  AddRepeated(app, kGroup, "--on-slow", "[GLOB=]DURATION", "When a span or a launch lasts longer",
              adder("--on-slow", v1::Rule::SLOW));
  app.add_flag("--on-death")
      ->description("When a process dies with spans or launches open")
      ->group(kGroup)
      ->each([this](const std::string& text) {
        const std::string word = absl::AsciiStrToLower(text);
        bool on = word == "on";
        const bool is_switch = on || word == "off" || absl::SimpleAtob(word, &on);
        const absl::StatusOr<v1::Rule> rule = ParseRule(v1::Rule::DEATH, is_switch ? "" : text);
        if (!rule.ok()) throw CLI::ValidationError(std::string(rule.status().message()));
        if (on || !is_switch) rules.push_back(*rule);
      });
  AddDurationOption(app, "--before", "Time to keep before. Default: 10s", [this](int64_t ns) {
    rule_defaults.set_before_ns(ns);
  })->group(kGroup);
  AddDurationOption(app, "--after", "Time to keep after. Default: 1s", [this](int64_t ns) {
    rule_defaults.set_after_ns(ns);
  })->group(kGroup);
  AddDurationOption(app, "--interval",
                    "Least time between two, for a rule and a user. Default: 60s",
                    [this](int64_t ns) { rule_defaults.set_min_interval_ns(ns); })
      ->group(kGroup);
  AddSizeOption(app, "--budget", "Disk space, for a rule and a user. Default: 256MiB",
                [this](uint64_t bytes) { rule_defaults.set_max_bytes(bytes); })
      ->group(kGroup);
}

absl::StatusOr<v1::StartSessionRequest> SessionFlags::Request(const std::string& name) const {
  if (rules.empty() && rule_defaults.ByteSizeLong() != 0) {
    return absl::FailedPreconditionError(
        "--before, --after, --interval and --budget need a rule: --on-trigger, --on-death or "
        "--on-slow.");
  }
  v1::StartSessionRequest request;
  request.set_name(name);
  if (selection.ByteSizeLong() != 0) *request.mutable_selection() = selection;
  *request.mutable_limits() = limits;
  for (const v1::Rule& rule : rules) (*request.add_rules() = rule_defaults).MergeFrom(rule);
  return request;
}

}  // namespace tracer
