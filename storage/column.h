// A column of a block. Columns are large and pass through memory at the full rate of tracing.
#ifndef STORAGE_COLUMN_H_
#define STORAGE_COLUMN_H_

#include <cstdint>
#include <memory>
#include <span>
#include <vector>

// For a function that is only loops over columns. ThreadSanitizer cannot start with these.
#if defined(__x86_64__) && !defined(__clang__) && !defined(__SANITIZE_THREAD__)
#define TRACER_VECTORIZED [[gnu::target_clones("arch=x86-64-v4", "avx2", "default")]]
#else
#define TRACER_VECTORIZED
#endif

namespace tracer::storage {

template <typename T>
struct UninitializedAllocator : std::allocator<T> {
  using std::allocator<T>::allocator;
  template <typename U>
  struct rebind {
    using other = UninitializedAllocator<U>;
  };

  void construct(T* /*place*/) {}
  void construct(T* place, const T& value) { *place = value; }
};

// resize() leaves new values undefined.
using Column = std::vector<uint32_t, UninitializedAllocator<uint32_t>>;

uint64_t Sum(std::span<const uint32_t> values);

}  // namespace tracer::storage

#endif  // STORAGE_COLUMN_H_
