// The reading calls of the API, over any source. tracerd and tracectl both answer with these.
// Each may be called from any thread, and calls its sink only from that thread.
#ifndef QUERY_ANSWERS_H_
#define QUERY_ANSWERS_H_

#include <functional>

#include "storage/source.h"
#include "tracer/v1/answers.pb.h"

namespace tracer::query {

// An error from either ends the answer with that error. A stream of responses has one at least
// every 100 ms, if only to give the progress.
using Progress = std::function<absl::Status(double)>;
template <typename Response>
using Sink = std::function<absl::Status(const Response&)>;

absl::StatusOr<v1::Info> Info(const storage::Source& source, const v1::Scope& scope,
                              const Progress& progress);

// X(service, call) for each streamed call that reads one source. A line here declares
//   absl::Status Call(const storage::Source&, const v1::CallRequest&, const
//   Sink<v1::CallResponse>&);
// and makes tracerd serve it and tracectl able to ask it.
#define TRACER_FILE_CALLS(X) X(Tracer, Query) X(Tracer, Save)
#define TRACER_QUESTIONS(X) \
  X(Answers, Stats)         \
  X(Answers, Idle)          \
  X(Answers, Pending) X(Answers, Ranks) X(Answers, Profile) X(Answers, Sql) X(Answers, Top)
#define TRACER_READS(X) TRACER_FILE_CALLS(X) TRACER_QUESTIONS(X)

#define TRACER_DECLARE(service, Call)                                                \
  absl::Status Call(const storage::Source& source, const v1::Call##Request& request, \
                    const Sink<v1::Call##Response>& sink);
TRACER_READS(TRACER_DECLARE)
#undef TRACER_DECLARE

// Judges two whole profiles.
absl::Status Diff(const v1::ProfileResponse& base, const v1::ProfileResponse& changed,
                  const v1::DiffRequest& request, const Sink<v1::DiffResponse>& sink);

// A sink that merges an answer's messages into `whole`, and passes their progress on.
template <typename Response>
Sink<Response> Into(Response& whole, Progress progress = nullptr) {
  return [&whole, progress = std::move(progress)](const Response& part) {
    whole.MergeFrom(part);
    return progress ? progress(part.progress()) : absl::OkStatus();
  };
}

}  // namespace tracer::query

#endif  // QUERY_ANSWERS_H_
