// Seeded traces, with the truth about them.
#ifndef TESTS_SUPPORT_RANDOM_TRACE_H_
#define TESTS_SUPPORT_RANDOM_TRACE_H_

#include <random>
#include <string>
#include <vector>

#include "tests/support/handmade_trace.h"

namespace tracer::testing {

class Dice {
 public:
  explicit Dice(uint64_t seed) : engine_(seed) {}

  int64_t Below(int64_t limit) { return static_cast<int64_t>(engine_() % limit); }
  bool OneIn(int64_t chances) { return Below(chances) == 0; }
  uint64_t Bits() { return engine_(); }
  std::mt19937_64& engine() { return engine_; }

 private:
  std::mt19937_64 engine_;
};

struct TrueSpan {
  int32_t tid;
  std::string category;
  std::string name;
  int64_t begin_ns;
  int64_t end_ns;  // -1 if it never ends
  bool begin_dropped;
  bool end_dropped;
};

struct SpanShape {
  int steps = 2000;
  bool crossing = true;  // spans of different categories may overlap without nesting
  bool drops = false;
  bool ends_all = false;
};

// Three threads and two categories. No two records share a time, and blocks end at random.
std::vector<TrueSpan> AddRandomSpans(HandmadeProcess& process, Dice& dice, SpanShape shape);

}  // namespace tracer::testing

#endif  // TESTS_SUPPORT_RANDOM_TRACE_H_
