// The fast path of Stats().
#ifndef QUERY_NESTED_SPANS_H_
#define QUERY_NESTED_SPANS_H_

#include <array>

#include "query/reading.h"
#include "query/totals.h"

namespace tracer::query {

// Totals for a block that needs no clipping or selecting, and whose spans all nest.
// Whether the next operation begins or ends is as good as random, so nothing here branches on it.
class NestedSpans {
 public:
  static bool Suits(const Reading& reading, const Cursor& cursor) {
    const storage::BlockSummary& summary = cursor.ref->summary;
    const auto name_count = static_cast<uint32_t>(cursor.block.head.names.size());
    uint32_t odd = 0;
    for (const uint32_t symbol : cursor.block.columns.symbols) {
      const uint32_t op = storage::SymbolOp(symbol);
      const uint32_t limit = op == storage::kEnd ? 1 : name_count;
      odd |= static_cast<uint32_t>(storage::SymbolOperand(symbol) >= limit) |
             static_cast<uint32_t>(op >= storage::kAbandon);
    }
    return odd == 0 && !cursor.block.columns.symbols.empty() &&
           reading.selection().TakesAllCategories() &&
           reading.window().Contains(summary.reach_ns) &&
           reading.window().Contains(summary.last_ns);
  }

  // Returns false, partway, if the stack runs over either way.
  bool Add(const storage::Block& block, std::span<Totals* const> by_name) {
    const storage::TimeBase time = block.head.time;
    const uint32_t* symbol = block.columns.symbols.data();
    const uint32_t* delta = block.columns.deltas.data();
    std::vector<uint64_t> self_ns(by_name.size() + 1);
    stack_[0].name = by_name.size();  // takes the time outside any span
    for (const storage::Run& run : block.head.runs) {
      size_t depth = 0;
      for (const storage::OpenSpan& span : run.start.open)
        stack_[++depth] = {span.name, span.begin_ns};
      uint64_t tick = run.base_tick;
      int64_t last_ns = run.start.last_ns;
      for (const uint32_t* const end = symbol + run.op_count; symbol != end;) {
        size_t ended = 0;
        for (const uint32_t* const stop = symbol + std::min(end - symbol, std::ssize(ended_));
             symbol != stop; ++symbol) {
          const int64_t ns = time.ToNs(tick += *delta++);
          const Span top = stack_[depth];
          self_ns[top.name] += ns - std::exchange(last_ns, ns);
          ended_[ended] = {top.name, ns - top.ns};
          stack_[depth + 1] = {storage::SymbolOperand(*symbol), ns};
          const auto ends = static_cast<size_t>(storage::SymbolOp(*symbol) == storage::kEnd);
          ended += ends;
          depth += static_cast<size_t>(storage::SymbolOp(*symbol) == storage::kBegin) - ends;
          if (depth > storage::kMaxDepth) [[unlikely]]
            return false;
        }
        for (const Span& span : std::span(ended_).first(ended)) {
          by_name[span.name]->AddWhole(std::max<int64_t>(span.ns, 0));
        }
      }
    }
    for (size_t name = 0; name < by_name.size(); ++name) by_name[name]->self_ns += self_ns[name];
    return true;
  }

 private:
  struct Span {
    uint64_t name;
    int64_t ns;  // its begin while it is open, and then its length
  };

  std::array<Span, storage::kMaxDepth + 2> stack_;
  std::array<Span, 1024> ended_;
};

}  // namespace tracer::query

#endif  // QUERY_NESTED_SPANS_H_
