// Cuts blocks down to a reading's categories and window.
#ifndef QUERY_BLOCK_FILTER_H_
#define QUERY_BLOCK_FILTER_H_

#include "absl/container/flat_hash_map.h"
#include "query/reading.h"

namespace tracer::query {

// Borrows the reading. Each stream's blocks must come in order.
class BlockFilter {
 public:
  explicit BlockFilter(Reading& reading) : reading_(reading) {}

  // Changes the cursor's block. Spans that overlap the window keep both their ends.
  void Apply(Cursor& cursor);

  // Says that a block of the stream was kept whole.
  void KeptWhole(uint64_t stream) { last_kept_ns_.erase(stream); }

 private:
  struct OpFilter;

  Reading& reading_;
  // By stream and thread: the time of the last operation that was kept, where self time resumes.
  absl::flat_hash_map<uint64_t, absl::flat_hash_map<int32_t, int64_t>> last_kept_ns_;
};

}  // namespace tracer::query

#endif  // QUERY_BLOCK_FILTER_H_
