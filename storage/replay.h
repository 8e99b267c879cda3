// Walks a block's runs, keeping each thread's stack of open spans.
#ifndef STORAGE_REPLAY_H_
#define STORAGE_REPLAY_H_

#include <algorithm>
#include <memory>
#include <span>
#include <string_view>

#include "storage/block.h"

namespace tracer::storage {

struct StackedSpan {
  static constexpr uint32_t kInherited = ~uint32_t{0};

  uint32_t name;
  uint32_t op_index;  // of its begin in the block's columns, or kInherited
  int64_t begin_ns;
  std::string_view args;
  int64_t scratch;  // the visitor's; starts at 0
};

// One operation.
struct Step {
  Op op;
  uint32_t operand;
  uint32_t index;  // in the block's columns
  int64_t ns;
  std::string_view args;
};

// Visitors hide the methods that they need.
struct ReplayVisitor {
  void StartRun(const Run& /*run*/, std::span<StackedSpan> /*stack*/) {}
  // Before every operation takes effect.
  void Advance(const Step& /*step*/, std::span<StackedSpan> /*stack*/) {}
  // Whether to call the next two for a span or a point of this name.
  bool Wants(uint32_t /*name*/) const { return true; }
  // For kEnd and kAbandon.
  void Close(const Step& /*step*/, const StackedSpan& /*span*/) {}
  // For the operations that leave the stack alone.
  void Point(const Step& /*step*/) {}
  void FinishRun(std::span<StackedSpan> /*stack*/) {}
};

// Whether the next operation begins or ends is as good as random, so only a visitor's Close() and
// Point() cost a branch on it. Keeps its stack between blocks. Not thread-safe.
class Replayer {
 public:
  // Returns false, partway, at a symbol that makes no sense.
  template <typename Visitor>
  bool Replay(const Block& block, Visitor& visitor) {
    const TimeBase time = block.head.time;
    const uint32_t* const symbols = block.columns.symbols.data();
    const uint32_t* const deltas = block.columns.deltas.data();
    const auto names = static_cast<uint32_t>(block.head.names.size());
    // By operation. An end's operand is nearly always 0.
    const uint32_t operand_limits[8] = {names, 1, names, names, names, names, 1, 0};
    StackedSpan* const bottom = stack_.get() + 1;
    ByteReader args(block.columns.args);
    uint32_t index = 0;
    for (const Run& run : block.head.runs) {
      StackedSpan* top = bottom;
      for (const OpenSpan& span : run.start.open) {
        *top++ = {span.name, StackedSpan::kInherited, span.begin_ns, span.args};
      }
      visitor.StartRun(run, {bottom, top});
      uint64_t tick = run.base_tick;
      for (const uint32_t end = index + run.op_count; index < end; ++index) {
        const uint32_t symbol = symbols[index];
        Step step{SymbolOp(symbol), SymbolOperand(symbol), index, time.ToNs(tick += deltas[index])};
        if ((symbol & kHasArgs) != 0) [[unlikely]]
          step.args = NextArgs(args);
        const bool begins = step.op == kBegin;
        const bool ends = ((1 << kEnd | 1 << kAbandon) >> step.op & 1) != 0;
        StackedSpan* const next_top = top + begins - ends;
        if (step.operand >= operand_limits[step.op] || next_top < bottom ||
            next_top > bottom + kMaxDepth) [[unlikely]] {
          if (!ends || step.operand >= top - bottom) return false;
          visitor.Advance(step, {bottom, top});
          StackedSpan* const span = next_top - step.operand;
          if (visitor.Wants(span->name)) visitor.Close(step, *span);
          std::copy(span + 1, top, span);
        } else {
          visitor.Advance(step, {bottom, top});
          *top = {step.operand, index, step.ns, step.args};
          if (static_cast<int>(visitor.Wants(top[-ends].name)) > static_cast<int>(begins))
            ends ? visitor.Close(step, top[-1]) : visitor.Point(step);
        }
        top = next_top;
      }
      visitor.FinishRun({bottom, top});
    }
    return args.ok();
  }

 private:
  [[gnu::noinline]] static std::string_view NextArgs(ByteReader& reader) {
    std::string_view args;
    reader(args);
    return args;
  }

  // With a spare place at each end.
  std::unique_ptr<StackedSpan[]> stack_ = std::make_unique<StackedSpan[]>(kMaxDepth + 2);
};

}  // namespace tracer::storage

#endif  // STORAGE_REPLAY_H_
