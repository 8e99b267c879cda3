// Numbers and untrusted text, as people read them.
#ifndef BASE_TEXT_H_
#define BASE_TEXT_H_

#include <cstdint>
#include <string>
#include <string_view>

namespace tracer {

std::string FormatBytes(uint64_t bytes);  // "1.5 MiB"
std::string FormatDuration(double ns);    // "12.3 ms"
std::string FormatCount(uint64_t count);  // "20,002"
std::string FormatCount(uint64_t count, std::string_view one, std::string_view many);

// Writes each byte that is not part of valid UTF-8 as \xNN, so distinct names stay distinct.
std::string ValidUtf8(std::string_view bytes);

// Also escapes the characters that would move a terminal's cursor or reorder a line.
std::string Printable(std::string_view bytes);

}  // namespace tracer

#endif  // BASE_TEXT_H_
