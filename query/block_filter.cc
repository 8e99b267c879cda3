#include "query/block_filter.h"

#include <algorithm>

#include "query/coverage.h"
#include "query/events.h"

namespace tracer::query {

using storage::StackedSpan;
using storage::Step;

// Spans that began before the window become the `open` spans of the first run that is kept.
struct BlockFilter::OpFilter : storage::ReplayVisitor {
  bool Keeps(uint32_t name, int64_t begin_ns) const {
    return cursor.selected[name] != 0 && begin_ns <= window.to_ns;
  }

  void StartRun(const storage::Run& run, std::span<StackedSpan> /*stack*/) {
    thread = &run.start;
    tick = run.base_tick;
    last_ns = &filter.last_kept_ns_[cursor.ref->summary.stream]
                   .try_emplace(thread->tid, thread->last_ns)
                   .first->second;
    in_run = false;
  }

  void Advance(const Step& step, std::span<StackedSpan> stack) {
    tick += cursor.block.columns.deltas[step.index];
    if (step.ns < window.from_ns) return;
    const auto keeps = [this](const StackedSpan& span) { return Keeps(span.name, span.begin_ns); };
    uint32_t operand = step.operand;
    if (step.op == storage::kEnd || step.op == storage::kAbandon) {
      if (!keeps(stack[stack.size() - 1 - operand])) return;
      operand = std::ranges::count_if(stack.last(operand), keeps);
    } else if (!Keeps(operand, step.ns)) {
      return;
    }
    if (!in_run || (tick - kept_tick) >> 32 != 0) {
      storage::Run& run =
          runs.emplace_back(storage::Run{{thread->tid, thread->name, *last_ns}, tick});
      for (const StackedSpan& span : stack) {
        if (keeps(span))
          run.start.open.push_back({span.name, span.begin_ns, std::string(span.args)});
      }
      kept_tick = tick;
      in_run = true;
    }
    const size_t args_before = columns.args.size();
    if (!step.args.empty()) storage::ByteWriter{columns.args}(step.args);
    columns.symbols.push_back(
        storage::Symbol(step.args.empty() ? step.op : step.op | storage::kHasArgs, operand));
    columns.deltas.push_back(static_cast<uint32_t>(tick - kept_tick));
    ++runs.back().op_count;
    runs.back().args_size += columns.args.size() - args_before;
    kept_tick = tick;
    *last_ns = step.ns;
  }

  BlockFilter& filter;
  const Cursor& cursor;
  const storage::Window window;
  std::vector<storage::Run> runs;
  storage::Block::Columns columns;
  const storage::Thread* thread;
  uint64_t tick;
  uint64_t kept_tick;
  int64_t* last_ns;
  bool in_run;
};

void BlockFilter::Apply(Cursor& cursor) {
  const storage::Window window = reading_.window();
  storage::Block& block = cursor.block;
  OpFilter ops{{}, *this, cursor, window};
  reading_.Replay(cursor, ops);
  block.head.runs = std::move(ops.runs);
  block.columns = std::move(ops.columns);

  const auto drops = [&](uint32_t name, int64_t begin_ns, int64_t end_ns) {
    return cursor.selected[name] == 0 || !window.Overlaps(begin_ns, end_ns);
  };
  const auto drops_launch = [&](const storage::Launch& launch) {
    return launch.path == 0 ||
           drops(block.head.paths[launch.path - 1].name, launch.ns, window.to_ns);
  };
  std::erase_if(block.rows.device_events, [&](const storage::DeviceEvent& work) {
    const Event event = DeviceEventIn(block, work);
    return drops(event.name, event.ts_ns, event.end_ns());
  });
  std::erase_if(block.rows.spans,
                [&](const auto& span) { return drops(span.name, span.begin_ns, span.end_ns); });
  std::erase_if(block.rows.notes,
                [&](const auto& note) { return drops(note.name, note.ns, note.ns); });
  std::erase_if(block.rows.links, [&](const auto& link) { return drops_launch(link.launch); });
  std::erase_if(block.open.launches, drops_launch);
  const auto drops_open = [&](const auto& span) {
    return drops(span.name, span.begin_ns, window.to_ns);
  };
  std::erase_if(block.open.spans, drops_open);
  for (storage::Thread& thread : block.open.threads) std::erase_if(thread.open, drops_open);
  std::erase_if(block.head.losses,
                [this](const auto& loss) { return !IsSelected(reading_, loss); });

  // What was left out must not show in the tables, except around the launches that stay.
  std::vector<uint8_t> needed = cursor.selected;
  std::vector<bool> on_path(block.head.paths.size() + 1);
  const auto keep_path = [&](const storage::Launch& launch) {
    for (uint32_t node = launch.path; node != 0 && !on_path[node];
         node = block.head.paths[node - 1].parent) {
      on_path[node] = true;
      needed[block.head.paths[node - 1].name] = 1;
    }
  };
  for (const storage::DeviceEvent& event : block.rows.device_events) keep_path(event.launch);
  for (const storage::Link& link : block.rows.links) keep_path(link.launch);
  std::ranges::for_each(block.open.launches, keep_path);
  for (size_t name = 0; name < needed.size(); ++name) {
    if (needed[name] == 0) block.head.names[name] = {};
  }
}

}  // namespace tracer::query
