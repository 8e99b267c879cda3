#include "storage/column.h"

#include <numeric>

namespace tracer::storage {
namespace {

TRACER_VECTORIZED uint64_t VectorSum(std::span<const uint32_t> values) {
  return std::accumulate(values.begin(), values.end(), uint64_t{0});
}

}  // namespace

uint64_t Sum(std::span<const uint32_t> values) { return VectorSum(values); }

}  // namespace tracer::storage
