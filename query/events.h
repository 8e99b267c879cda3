// A block's contents as events: whole spans, points and device work.
#ifndef QUERY_EVENTS_H_
#define QUERY_EVENTS_H_

#include <string_view>

#include "query/reading.h"
#include "storage/args.h"

namespace tracer::query {

// Points into its block.
struct Event {
  enum Flags : uint16_t {
    kUnfinished = 1,  // `dur_ns` is how long it was seen open
    kStillOpen = 2,   // unfinished, and not because its end was lost
    kBeginMissing = 4,
    kTrigger = 8,
    kImpossible = 16,
    kFree = 32,   // a span on no thread's stack
    kAsync = 64,  // a free span that may have ended on another thread
  };

  v1::Event::Kind kind;
  uint16_t flags;
  uint32_t name;
  int32_t tid;
  uint32_t order;  // among its thread's events at one time
  int64_t ts_ns;
  int64_t dur_ns;
  std::string_view args;
  std::string_view end_args;
  const std::string* thread_name;
  const storage::DeviceEvent* device;

  bool has(Flags flag) const { return (flags & flag) != 0; }
  int64_t end_ns() const { return ts_ns + dur_ns; }
  bool has_duration() const {
    return (kind == v1::Event::SPAN || kind == v1::Event::DEVICE) &&
           (flags & (kUnfinished | kBeginMissing | kImpossible)) == 0;
  }
};

inline v1::Event::Work WorkOf(const storage::DeviceEvent& work) {
  return static_cast<v1::Event::Work>(std::min<int>(work.work + 1, v1::Event::OTHER));
}

// Visits the program's own arguments.
void ForEachArg(const Event& event, auto visit) {
  for (const std::string_view args : {event.args, event.end_args}) {
    storage::ForEachArg(args, [&](const storage::Arg& arg) {
      if (arg.type != storage::Arg::kLaunchId) visit(arg);
    });
  }
}

// The last of that key.
inline std::optional<storage::Arg> FindArg(const Event& event, std::string_view key) {
  std::optional<storage::Arg> found;
  ForEachArg(event, [&](const storage::Arg& arg) {
    if (arg.key == key) found = arg;
  });
  return found;
}

// By name, whether it is selected and matches one of the globs.
inline std::vector<uint8_t> Named(const Cursor& cursor,
                                  const google::protobuf::RepeatedPtrField<std::string>& list) {
  const std::vector<std::string> globs(list.begin(), list.end());
  std::vector<uint8_t> named = cursor.selected;
  for (size_t i = 0; i < named.size(); ++i) {
    if (!storage::Selection::MatchesAny(globs, cursor.block.head.names[i].name)) named[i] = 0;
  }
  return named;
}

// The names of the spans around a launch and then of its call, outermost first.
inline std::vector<uint32_t> StackOf(const storage::Block::Head& head, uint32_t path) {
  std::vector<uint32_t> names;
  for (; path != 0; path = head.paths[path - 1].parent) names.push_back(head.paths[path - 1].name);
  std::ranges::reverse(names);
  return names;
}

inline Event DeviceEventIn(const storage::Block& block, const storage::DeviceEvent& work) {
  Event event{v1::Event::DEVICE,
              Event::kImpossible,
              work.name,
              work.launch.tid,
              ~0U,
              work.recorded_ns,
              0,
              work.args,
              {},
              nullptr,
              &work};
  if ((work.flags & storage::DeviceEvent::kImpossible) != 0) return event;
  const storage::Device& device = block.head.devices[work.device];
  event.flags = 0;
  event.ts_ns = device.ToNs(work.start_tick);
  event.dur_ns = device.ToNs(work.end_tick) - event.ts_ns;
  return event;
}

// Visits the selected events that are not in the block's columns.
void ForEachRowEvent(const Reading& reading, const Cursor& cursor, auto visit) {
  const storage::Block& block = cursor.block;
  const auto offer = [&](Event event, int64_t until_ns) {
    event.dur_ns = std::max<int64_t>(event.dur_ns, 0);
    if (cursor.selected[event.name] != 0 && reading.window().Overlaps(event.ts_ns, until_ns))
      visit(event);
  };
  for (const storage::DeviceEvent& work : block.rows.device_events) {
    const Event event = DeviceEventIn(block, work);
    offer(event, event.end_ns());
  }
  const auto free_span = [](const storage::FreeSpan& span, uint16_t flags) {
    flags |= span.kind == storage::FreeSpan::kTimed ? Event::kFree : Event::kFree | Event::kAsync;
    return Event{
        v1::Event::SPAN, flags, span.name, span.tid, 0, span.begin_ns, span.end_ns - span.begin_ns,
        span.args};
  };
  for (const storage::FreeSpan& span : block.rows.spans) {
    offer(free_span(span, span.kind == storage::FreeSpan::kAbandoned ? Event::kUnfinished
                          : span.kind == storage::FreeSpan::kLoneEnd ? Event::kBeginMissing
                                                                     : 0),
          span.end_ns);
  }
  constexpr uint16_t kOpen = Event::kUnfinished | Event::kStillOpen;
  const int64_t until_ns = reading.OpenUntil(*cursor.ref);
  for (const storage::FreeSpan& span : block.open.spans) offer(free_span(span, kOpen), until_ns);
  for (const storage::Thread& thread : block.open.threads) {
    for (const storage::OpenSpan& span : thread.open) {
      offer({v1::Event::SPAN,
             kOpen,
             span.name,
             thread.tid,
             0,
             span.begin_ns,
             thread.last_ns - span.begin_ns,
             span.args,
             {},
             &thread.name},
            until_ns);
    }
  }
}

// Visits all the selected events that the block holds, in no order.
void ForEachEvent(Reading& reading, Cursor& cursor, auto visit) {
  using Visit = decltype(visit);
  struct Visitor : storage::ReplayVisitor {
    void StartRun(const storage::Run& run, std::span<storage::StackedSpan> /*stack*/) {
      thread = &run.start;
    }
    bool Wants(uint32_t name) const { return selected[name] != 0; }
    void Close(const storage::Step& step, const storage::StackedSpan& span) {
      if (!window.Overlaps(span.begin_ns, step.ns)) return;
      const uint16_t flags = step.op == storage::kAbandon ? Event::kUnfinished : 0;
      // One more than kInherited is 0.
      visit(Event{v1::Event::SPAN, flags, span.name, thread->tid, span.op_index + 1, span.begin_ns,
                  std::max<int64_t>(step.ns - span.begin_ns, 0), span.args, step.args,
                  &thread->name});
    }
    void Point(const storage::Step& step) {
      if (!window.Contains(step.ns)) return;
      Event event{v1::Event::INSTANT, 0,  step.operand, thread->tid, step.index + 1, step.ns, 0,
                  step.args,          {}, &thread->name};
      if (step.op == storage::kCounter) event.kind = v1::Event::COUNTER;
      if (step.op == storage::kTrigger) event.flags = Event::kTrigger;
      if (step.op == storage::kLoneEnd) {
        event.kind = v1::Event::SPAN;
        event.flags = Event::kBeginMissing;
      }
      visit(event);
    }

    Visit& visit;
    const storage::Window window;
    const uint8_t* selected;
    const storage::Thread* thread;
  } visitor{{}, visit, reading.window(), cursor.selected.data()};
  reading.Replay(cursor, visitor);
  ForEachRowEvent(reading, cursor, visit);
}

}  // namespace tracer::query

#endif  // QUERY_EVENTS_H_
