// The reading calls of the API, over any source. tracerd and tracectl both answer with these.
// Each may be called from any thread, and calls its sink only from that thread.
#ifndef QUERY_ANSWERS_H_
#define QUERY_ANSWERS_H_

#include <functional>

#include "storage/source.h"
#include "tracer/v1/tracer.pb.h"

namespace tracer::query {

// An error from either ends the answer with that error. A stream of responses has one at least
// every 100 ms, if only to give the progress.
using Progress = std::function<absl::Status(double)>;
template <typename Response>
using Sink = std::function<absl::Status(const Response&)>;

absl::StatusOr<v1::Info> Info(const storage::Source& source, const v1::Scope& scope,
                              const Progress& progress);

absl::Status Stats(const storage::Source& source, const v1::Scope& scope,
                   const Sink<v1::StatsResponse>& sink);

absl::Status Query(const storage::Source& source, const v1::QueryRequest& request,
                   const Sink<v1::QueryResponse>& sink);

absl::Status Save(const storage::Source& source, const v1::SaveRequest& request,
                  const Sink<v1::SaveResponse>& sink);

}  // namespace tracer::query

#endif  // QUERY_ANSWERS_H_
