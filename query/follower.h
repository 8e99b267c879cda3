// Follows a running session, through a series of views of it.
#ifndef QUERY_FOLLOWER_H_
#define QUERY_FOLLOWER_H_

#include "absl/container/flat_hash_map.h"
#include "query/answers.h"

namespace tracer::query {

class Follower {
 public:
  explicit Follower(v1::QueryRequest request) : request_(std::move(request)) {}

  // Sends what earlier sources did not have. The first only marks the start. A source may leave out
  // the files that have not changed.
  absl::Status SendNews(const storage::Source& source, const Sink<v1::QueryResponse>& sink);

  bool reached_limit() const { return count_ != 0 && count_ == request_.limit(); }

 private:
  v1::QueryRequest request_;
  absl::flat_hash_map<uint64_t, uint64_t> seen_;  // each stream's last block
  bool started_ = false;
  int64_t until_ns_ = 0;
  uint64_t count_ = 0;
};

}  // namespace tracer::query

#endif  // QUERY_FOLLOWER_H_
