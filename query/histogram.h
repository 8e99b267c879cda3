// Durations, counted in buckets whose middle is within 0.8% of all that they hold.
#ifndef QUERY_HISTOGRAM_H_
#define QUERY_HISTOGRAM_H_

#include <algorithm>
#include <bit>
#include <cmath>
#include <cstdint>
#include <vector>

namespace tracer::query {

// Memory follows the range of the values, not their number.
class Histogram {
 public:
  void Add(uint64_t value) {
    const unsigned shift = std::bit_width(value | (2 * kPerOctave - 1)) - kOctaveBits - 1;
    ++Bucket(shift * kPerOctave + (value >> shift));
  }

  void Merge(const Histogram& other) {
    for (size_t i = 0; i < other.counts_.size(); ++i) {
      if (other.counts_[i] != 0) Bucket(other.first_ + i) += other.counts_[i];
    }
  }

  // By nearest rank among `count` values.
  uint64_t Percentile(unsigned percent, uint64_t count) const {
    uint64_t rank = (count * percent + 99) / 100;
    for (size_t i = 0; i < counts_.size(); ++i) {
      if (counts_[i] >= rank) return Middle(first_ + i);
      rank -= counts_[i];
    }
    return 0;
  }

  // Calls `visit(least value, count)` for groups of buckets, four for each doubling.
  void ForEachQuarter(auto visit) const {
    constexpr size_t kWidth = kPerOctave / 4;
    for (size_t start = first_ / kWidth * kWidth; start < first_ + counts_.size();
         start += kWidth) {
      uint64_t count = 0;
      for (size_t i = std::max(start, first_);
           i < std::min(start + kWidth, first_ + counts_.size()); ++i)
        count += counts_[i - first_];
      visit(Least(start), count);
    }
  }

 private:
  static constexpr unsigned kOctaveBits = 6;
  static constexpr size_t kPerOctave = 1 << kOctaveBits;

  static uint64_t Least(size_t bucket) {
    const size_t shift = std::max<size_t>(bucket / kPerOctave, 1) - 1;
    return (bucket - shift * kPerOctave) << shift;
  }
  static uint64_t Middle(size_t bucket) {
    return Least(bucket) + (Least(bucket + 1) - Least(bucket)) / 2;
  }

  uint64_t& Bucket(size_t bucket) {
    if (bucket - first_ >= counts_.size()) [[unlikely]]
      Reach(bucket);
    return counts_[bucket - first_];
  }

  [[gnu::noinline]] void Reach(size_t bucket) {
    if (counts_.empty()) first_ = bucket;
    if (bucket < first_) counts_.insert(counts_.begin(), first_ - bucket, 0);
    first_ = std::min(first_, bucket);
    counts_.resize(std::max(counts_.size(), bucket - first_ + 1));
  }

  size_t first_ = 0;
  std::vector<uint64_t> counts_;
};

}  // namespace tracer::query

#endif  // QUERY_HISTOGRAM_H_
