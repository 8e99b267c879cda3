// Reads sizes and durations, in any letter case and with blanks anywhere.
#ifndef BASE_UNITS_H_
#define BASE_UNITS_H_

#include <cstdint>
#include <string>

#include "base/status.h"

namespace tracer {

// "4096", "512m", "1.5 GiB" or "2GB": the same as in TRACER_RING_SIZE.
absl::StatusOr<uint64_t> ParseSize(const std::string& text);

// "10s", "1.5 ms", "1h30m" or "2 days", in nanoseconds. Any number but 0 needs a unit.
absl::StatusOr<int64_t> ParseDuration(const std::string& text);

}  // namespace tracer

#endif  // BASE_UNITS_H_
