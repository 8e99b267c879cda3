// Keeps the memory of a few large columns for the next block, which would otherwise grow by
// copying and pay a fault for each page. Each thread has its own.
#ifndef DAEMON_CORRELATE_SPARE_COLUMNS_H_
#define DAEMON_CORRELATE_SPARE_COLUMNS_H_

#include <vector>

#include "storage/column.h"

namespace tracer::daemon {

class SpareColumns {
 public:
  // Adds `count` undefined values and returns the first.
  static uint32_t* Extend(storage::Column& column, size_t count) {
    const size_t size = column.size();
    if (size + count > column.capacity() && size + count >= kLarge && !spare_.empty()) {
      spare_.back().assign(column.begin(), column.end());
      column = std::move(spare_.back());
      spare_.pop_back();
    }
    column.resize(size + count);
    return column.data() + size;
  }

  static void Recycle(storage::Column column) {
    if (column.capacity() >= kLarge && spare_.size() < kMostSpare)
      spare_.push_back(std::move(column));
  }

 private:
  static constexpr size_t kLarge = 8192;
  static constexpr size_t kMostSpare = 8;

  static inline thread_local std::vector<storage::Column> spare_;
};

}  // namespace tracer::daemon

#endif  // DAEMON_CORRELATE_SPARE_COLUMNS_H_
