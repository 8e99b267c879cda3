#include "cli/times.h"

#include <set>

#include "absl/strings/ascii.h"
#include "absl/time/time.h"
#include "base/units.h"

namespace tracer::cli {

absl::StatusOr<TimeFlag> ParseTime(const std::string& text) {
  std::string clean = absl::AsciiStrToUpper(absl::StripAsciiWhitespace(text));
  TimeFlag flag;
  if (clean.starts_with('+') || clean.starts_with('-')) {
    ASSIGN_OR_RETURN(const int64_t ns, ParseDuration(absl::AsciiStrToLower(clean.substr(1))));
    clean[0] == '+' ? flag.point.set_after_start_ns(ns) : flag.point.set_before_end_ns(ns);
    return flag;
  }
  absl::Time time;
  const auto parse = [&](const std::string& format, absl::TimeZone zone) {
    return absl::ascii_isdigit(clean[0]) && absl::ParseTime(format, clean, zone, &time, nullptr);
  };
  if (clean.size() > 10 && clean[4] == '-' && clean[10] == ' ') clean[10] = 'T';
  for (const std::string clock : {"%H:%M:%E*S", "%H:%M"}) {
    if (parse(clock, absl::UTCTimeZone())) {
      flag.time_of_day_ns = absl::ToUnixNanos(time);
      return flag;
    }
    for (const char* offset : {"%Ez", ""}) {
      if (!parse("%Y-%m-%dT" + clock + offset, absl::LocalTimeZone())) continue;
      flag.point.set_unix_ns(absl::ToUnixNanos(time));
      return flag;
    }
  }
  if (ParseDuration(text).ok()) {
    return absl::InvalidArgumentError(absl::StrFormat(
        "\"%s\" is ambiguous: write +%s from the start, or -%s from the end", text, text, text));
  }
  return absl::InvalidArgumentError(absl::StrCat(
      "\"", text, "\" is not a time, such as 2030-01-31T14:05:00Z, 14:05:30, +5s or -5s"));
}

absl::StatusOr<int64_t> ResolveTimeOfDay(int64_t time_of_day_ns, int64_t start_unix_ns,
                                         int64_t end_unix_ns) {
  const absl::TimeZone zone = absl::LocalTimeZone();
  const auto day_of = [zone](int64_t ns) {
    return absl::ToCivilDay(absl::FromUnixNanos(ns), zone);
  };
  std::set<std::pair<int64_t, int64_t>> by_distance;
  for (absl::CivilDay day = day_of(start_unix_ns) - 1; day <= day_of(end_unix_ns) + 1; ++day) {
    const absl::TimeZone::TimeInfo at =
        zone.At(absl::CivilSecond(day) + time_of_day_ns / 1'000'000'000);
    for (const absl::Time time : {at.pre, at.post}) {
      const int64_t ns = absl::ToUnixNanos(time) + time_of_day_ns % 1'000'000'000;
      by_distance.emplace(std::max({start_unix_ns - ns, ns - end_unix_ns, int64_t{0}}), ns);
    }
  }
  if (std::next(by_distance.begin())->first != 0) return by_distance.begin()->second;
  return absl::InvalidArgumentError(
      absl::StrCat("that time of day comes more than once in this trace. Give the date too, as in ",
                   FormatWallTime(by_distance.begin()->second), "."));
}

std::string FormatWallTime(int64_t unix_ns) {
  return absl::FormatTime(absl::RFC3339_full, absl::FromUnixNanos(unix_ns), absl::LocalTimeZone());
}

}  // namespace tracer::cli
