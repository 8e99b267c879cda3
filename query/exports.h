// The file formats of Save(). A new one adds a function here, a line in save.cc and a value in the
// API.
#ifndef QUERY_EXPORTS_H_
#define QUERY_EXPORTS_H_

#include <functional>
#include <string_view>

#include "query/reading.h"

namespace tracer::query {

using ByteSink = std::function<absl::Status(std::string_view)>;

absl::Status WriteTrace(Reading& reading, const ByteSink& out);
absl::Status WritePerfetto(Reading& reading, const ByteSink& out);
absl::Status WriteJson(Reading& reading, const ByteSink& out);
absl::Status WriteCsv(Reading& reading, const ByteSink& out);
absl::Status WriteFolded(Reading& reading, const ByteSink& out);
absl::Status WriteReport(Reading& reading, const ByteSink& out);

// Passes on what `write` writes, as a gzip file.
absl::Status Gzip(const std::function<absl::Status(const ByteSink&)>& write, const ByteSink& out);

// Empties `bytes` into `out` once there are enough to be worth it.
inline absl::Status PassOn(std::string& bytes, const ByteSink& out) {
  if (bytes.size() < 64 << 10) return absl::OkStatus();
  absl::Status status = out(bytes);
  bytes.clear();
  return status;
}

}  // namespace tracer::query

#endif  // QUERY_EXPORTS_H_
