// Threads' outermost spans at evenly spaced moments: a timeline of a fixed size.
#ifndef QUERY_OVERVIEW_H_
#define QUERY_OVERVIEW_H_

#include <array>

#include "query/reading.h"

namespace tracer::query {

struct Overview {
  static constexpr size_t kMoments = 500;
  static constexpr size_t kLevels = 3;

  struct Thread {
    std::string label;
    std::array<std::array<uint32_t, kMoments>, kLevels> names;  // 0 where no span is open
  };

  std::vector<std::string> names{1};
  std::set<int64_t> ranks;
  std::vector<Thread> threads;  // those with the most spans open first
};

absl::StatusOr<Overview> TakeOverview(Reading& reading, storage::Window window);

}  // namespace tracer::query

#endif  // QUERY_OVERVIEW_H_
