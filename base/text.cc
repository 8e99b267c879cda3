#include "base/text.h"

#include <algorithm>
#include <cmath>
#include <iterator>

#include "base/status.h"

namespace tracer {
namespace {

// Returns the length of the character that starts `bytes`, or 0 if it is not valid UTF-8.
size_t DecodeCharacter(std::string_view bytes, char32_t& character) {
  const auto lead = static_cast<uint8_t>(bytes[0]);
  const size_t length = lead < 0x80 ? 1 : lead < 0xc2 ? 0 : lead < 0xe0 ? 2 : lead < 0xf0 ? 3 : 4;
  if (length == 0 || length > bytes.size() || lead > 0xf4) return 0;
  character = length == 1 ? lead : lead & (0x7f >> length);
  for (size_t i = 1; i < length; ++i) {
    if ((bytes[i] & 0xc0) != 0x80) return 0;
    character = character << 6 | (bytes[i] & 0x3f);
  }
  constexpr char32_t kLeast[] = {0, 0, 0x80, 0x800, 0x10000};
  const bool surrogate = character >= 0xd800 && character <= 0xdfff;
  return character < kLeast[length] || character > 0x10ffff || surrogate ? 0 : length;
}

bool IsControl(char32_t c) {
  return c < 0x20 || (c >= 0x7f && c < 0xa0) || (c >= 0x2028 && c <= 0x202e) ||
         (c >= 0x2066 && c <= 0x2069);
}

std::string Escape(std::string_view bytes, bool controls_too) {
  if (std::ranges::all_of(bytes, [](char c) { return c >= ' ' && c <= '~'; })) {
    return std::string(bytes);
  }
  std::string text;
  while (!bytes.empty()) {
    char32_t character = 0;
    const size_t length = DecodeCharacter(bytes, character);
    if (length == 0 || (controls_too && IsControl(character))) {
      absl::StrAppendFormat(&text, "\\x%02x", static_cast<uint8_t>(bytes[0]));
      bytes.remove_prefix(1);
    } else {
      text += bytes.substr(0, length);
      bytes.remove_prefix(length);
    }
  }
  return text;
}

std::string ThreeDigits(double value, const char* unit) {
  const double size = std::abs(value);
  return absl::StrFormat("%.*f %s", size < 9.995 ? 2 : size < 99.95 ? 1 : 0, value, unit);
}

}  // namespace

std::string FormatBytes(uint64_t bytes) {
  if (bytes < 1024) return absl::StrCat(bytes, " B");
  constexpr const char* kUnits[] = {"KiB", "MiB", "GiB", "TiB"};
  double value = static_cast<double>(bytes) / 1024;
  size_t unit = 0;
  for (; value >= 1024 && unit + 1 < std::size(kUnits); ++unit) value /= 1024;
  return value == std::floor(value) ? absl::StrFormat("%.0f %s", value, kUnits[unit])
                                    : ThreeDigits(value, kUnits[unit]);
}

std::string FormatDuration(double ns) {
  const double size = std::abs(ns);
  if (size < 999.5) return absl::StrFormat("%.0f ns", ns);
  if (size < 999.5e3) return ThreeDigits(ns / 1e3, "us");
  if (size < 999.5e6) return ThreeDigits(ns / 1e6, "ms");
  if (size < 600e9) return ThreeDigits(ns / 1e9, "s");
  return size < 7200e9 ? ThreeDigits(ns / 60e9, "min") : ThreeDigits(ns / 3600e9, "h");
}

std::string FormatCount(uint64_t count) {
  return count < 1000 ? absl::StrCat(count)
                      : absl::StrFormat("%s,%03d", FormatCount(count / 1000), count % 1000);
}

std::string FormatCount(uint64_t count, std::string_view one, std::string_view many) {
  return absl::StrCat(FormatCount(count), " ", ToAbsl(count == 1 ? one : many));
}

std::string ValidUtf8(std::string_view bytes) { return Escape(bytes, false); }

std::string Printable(std::string_view bytes) { return Escape(bytes, true); }

}  // namespace tracer
