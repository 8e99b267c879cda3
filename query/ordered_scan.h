// Visits events in order of their start, holding only the blocks that overlap in time.
#ifndef QUERY_ORDERED_SCAN_H_
#define QUERY_ORDERED_SCAN_H_

#include <functional>

#include "absl/functional/function_ref.h"
#include "query/events.h"

namespace tracer::query {

// What a batch of events shares. It stays at one address while they are visited.
struct Origin {
  uint64_t serial;  // differs between any two in one scan
  uint64_t stream;
  storage::Block block;  // without its operations. Device events have their late launches
};

// Says which of a block's events are wanted. Returning null skips the block. Both are
// called on other threads, one at a time.
using EventFilter = std::function<bool(const Event&)>;
using FilterMaker = std::function<EventFilter(const storage::Block::Head&)>;

// A FilterMaker that wants everything.
inline EventFilter AllEvents(const storage::Block::Head& /*head*/) {
  return [](const Event&) { return true; };
}

// `visit` may return OutOfRange to end the scan early without an error.
absl::Status ScanInOrder(Reading& reading, const FilterMaker& make_filter,
                         absl::FunctionRef<absl::Status(const Origin&, const Event&)> visit,
                         unsigned parts = ~0U);

}  // namespace tracer::query

#endif  // QUERY_ORDERED_SCAN_H_
