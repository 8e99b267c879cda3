// A block as stretches of time in which a thread's stack does not change.
#ifndef QUERY_STRETCHES_H_
#define QUERY_STRETCHES_H_

#include "query/reading.h"

namespace tracer::query {

using Stack = std::span<storage::StackedSpan>;

// Null if there is none. `selected` is by name.
inline storage::StackedSpan* NewestSelected(Stack stack, const uint8_t* selected) {
  for (size_t depth = stack.size(); depth-- > 0;) {
    if (selected[stack[depth].name] != 0) [[likely]]
      return &stack[depth];
  }
  return nullptr;
}

// Calls `enter(thread)`, and then `visit(stack, from_ns, to_ns)` for that thread's stretches in
// order. They are clipped to the window, and none is empty or has an empty stack. `to_the_end`
// includes the time after a thread's last record, for as long as its process was seen.
void ForEachStretch(Reading& reading, Cursor& cursor, bool to_the_end, auto enter, auto visit) {
  using Enter = decltype(enter);
  using Visit = decltype(visit);
  struct Visitor : storage::ReplayVisitor {
    void StartRun(const storage::Run& run, Stack /*stack*/) { Start(run.start); }
    void Advance(const storage::Step& step, Stack stack) { Reach(step.ns, stack); }

    void Start(const storage::Thread& thread) {
      last_ns = window.Clip(thread.last_ns);
      enter(thread);
    }
    void Reach(int64_t ns, Stack stack) {
      ns = window.Clip(ns);
      if (ns > last_ns && !stack.empty()) visit(stack, last_ns, ns);
      last_ns = ns;
    }

    Enter& enter;
    Visit& visit;
    const storage::Window window;
    int64_t last_ns;
  } visitor{{}, enter, visit, reading.window()};
  reading.Replay(cursor, visitor);
  if (!to_the_end) return;
  for (const storage::Thread& thread : cursor.block.open.threads) {
    std::vector<storage::StackedSpan> stack;
    stack.reserve(thread.open.size());
    for (const storage::OpenSpan& span : thread.open)
      stack.push_back({span.name, storage::StackedSpan::kInherited, span.begin_ns});
    visitor.Start(thread);
    visitor.Reach(reading.OpenUntil(*cursor.ref), stack);
  }
}

}  // namespace tracer::query

#endif  // QUERY_STRETCHES_H_
