// The contents of Atrace's two kinds of file.
#ifndef CLIENT_ADAPTERS_ATRACE_FORMATS_H_
#define CLIENT_ADAPTERS_ATRACE_FORMATS_H_

#include "client/adapters/atrace/history.h"

namespace tracer::atrace {

// Local time. `format` is strftime's, and the microseconds follow with `between` among them.
std::string FormatTime(std::chrono::system_clock::time_point time, const char* format,
                       const char* between);

std::string TextFile(const History& history);
std::string BinaryFile(const History& history);

}  // namespace tracer::atrace

#endif  // CLIENT_ADAPTERS_ATRACE_FORMATS_H_
