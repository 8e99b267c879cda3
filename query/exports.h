// The file formats of Save(). A new one adds a function here and a case in save.cc.
#ifndef QUERY_EXPORTS_H_
#define QUERY_EXPORTS_H_

#include <functional>
#include <string_view>

#include "query/reading.h"

namespace tracer::query {

using ByteSink = std::function<absl::Status(std::string_view)>;

absl::Status WriteTrace(Reading& reading, const ByteSink& out);
absl::Status WritePerfetto(Reading& reading, const ByteSink& out);

}  // namespace tracer::query

#endif  // QUERY_EXPORTS_H_
