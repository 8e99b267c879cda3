// Gathers a streamed answer into messages of a good size.
#ifndef QUERY_RESPONSES_H_
#define QUERY_RESPONSES_H_

#include "query/answers.h"

namespace tracer::query {

// Borrows the sink.
template <typename Response>
class Responses {
 public:
  static constexpr size_t kMessageBytes = 256 << 10;

  explicit Responses(const Sink<Response>& sink) : sink_(sink) {}

  // Add to this, and then call Added() with about how many bytes that took.
  Response& next() { return next_; }
  absl::Status Added(size_t bytes) {
    bytes_ += bytes;
    return bytes_ >= kMessageBytes ? Send() : absl::OkStatus();
  }

  absl::Status Added(const google::protobuf::Message& part) { return Added(part.ByteSizeLong()); }

  Progress AsProgress() {
    return [this](double progress) {
      progress_ = progress;
      return Send();
    };
  }

  absl::Status Finish(absl::StatusOr<v1::Coverage> coverage) {
    ASSIGN_OR_RETURN(*next_.mutable_coverage(), std::move(coverage));
    progress_ = 1;
    return Send();
  }

 private:
  absl::Status Send() {
    next_.set_progress(progress_);
    absl::Status status = sink_(next_);
    next_.Clear();
    bytes_ = 0;
    return status;
  }

  const Sink<Response>& sink_;
  Response next_;
  size_t bytes_ = 0;
  double progress_ = 0;
};

}  // namespace tracer::query

#endif  // QUERY_RESPONSES_H_
