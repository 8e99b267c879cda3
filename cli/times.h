// Points in time, as people type and read them.
#ifndef CLI_TIMES_H_
#define CLI_TIMES_H_

#include <string>

#include "cli/verbs.h"

namespace tracer::cli {

// RFC 3339 (local if it has no offset), "14:05[:30[.25]]", "+5s" or "-5s".
absl::StatusOr<TimeFlag> ParseTime(const std::string& text);

// The Unix time at which the local clock showed that time of day within the trace, or nearest to
// it. Fails if it did so more than once.
absl::StatusOr<int64_t> ResolveTimeOfDay(int64_t time_of_day_ns, int64_t start_unix_ns,
                                         int64_t end_unix_ns);

std::string FormatWallTime(int64_t unix_ns);  // RFC 3339, in the local zone

}  // namespace tracer::cli

#endif  // CLI_TIMES_H_
