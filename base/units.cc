#include "base/units.h"

#include <charconv>
#include <cmath>
#include <map>

#include "absl/strings/ascii.h"
#include "client/abi/environment.h"

namespace tracer {
namespace {

// Returns 0 for an unknown unit.
double NsPerUnit(std::string unit) {
  static const auto& kUnits = *new std::map<std::string, double>{
      {"ns", 1},        {"nsec", 1},      {"nanosecond", 1},    {"us", 1e3},
      {"µs", 1e3},      {"μs", 1e3},      {"usec", 1e3},        {"microsecond", 1e3},
      {"ms", 1e6},      {"msec", 1e6},    {"millisecond", 1e6}, {"s", 1e9},
      {"sec", 1e9},     {"second", 1e9},  {"m", 60e9},          {"min", 60e9},
      {"minute", 60e9}, {"h", 3600e9},    {"hr", 3600e9},       {"hour", 3600e9},
      {"d", 86400e9},   {"day", 86400e9}, {"w", 604800e9},      {"week", 604800e9}};
  if (!kUnits.contains(unit) && unit.size() > 2 && unit.ends_with('s')) unit.pop_back();
  const auto found = kUnits.find(unit);
  return found == kUnits.end() ? 0 : found->second;
}

}  // namespace

absl::StatusOr<uint64_t> ParseSize(const std::string& text) {
  const int64_t bytes = abi::ParseBytes(text.c_str());
  if (bytes >= 0) return bytes;
  return absl::InvalidArgumentError(
      absl::StrCat("\"", text, "\" is not a size, such as 512MiB or 1.5GB"));
}

absl::StatusOr<int64_t> ParseDuration(const std::string& text) {
  constexpr long double kLongestNs = 1e18;
  const std::string lower = absl::AsciiStrToLower(absl::StripAsciiWhitespace(text));
  if (lower == "0") return 0;
  long double total = 0;
  const char* at = lower.c_str();
  do {
    long double number = -1;
    at = abi::SkipBlanks(
        std::from_chars(at, lower.c_str() + lower.size(), number, std::chars_format::fixed).ptr);
    const std::string unit(at, strcspn(at, "0123456789. "));
    at = abi::SkipBlanks(at + unit.size());
    total += number * NsPerUnit(unit);
    if (!(number >= 0) || NsPerUnit(unit) == 0 || total > kLongestNs) {
      return absl::InvalidArgumentError(absl::StrCat(
          "\"", text,
          "\" is not a duration with a unit, such as 10s, 1.5ms or 2h, under 31 years"));
    }
  } while (*at != '\0');
  return std::llround(total);
}

}  // namespace tracer
