// What is missing from an answer.
#ifndef QUERY_COVERAGE_H_
#define QUERY_COVERAGE_H_

#include <vector>

#include "query/reading.h"

namespace tracer::query {

bool IsSelected(const Reading& reading, const storage::Loss& loss);

// Call these last, since they include the damage that reading has met.
absl::StatusOr<std::vector<storage::Loss>> Losses(Reading& reading);
absl::StatusOr<v1::Coverage> Coverage(Reading& reading);

}  // namespace tracer::query

#endif  // QUERY_COVERAGE_H_
