// Stats(): totals and distributions by name.
#include <algorithm>
#include <array>

#include "absl/container/node_hash_map.h"
#include "base/text.h"
#include "query/coverage.h"
#include "query/events.h"
#include "query/histogram.h"
#include "query/responses.h"

namespace tracer::query {
namespace {

using storage::StackedSpan;
using storage::Step;

// Sums are wide, since many threads' spans together can outlast 292 years.
struct Totals {
  uint64_t count = 0;
  uint64_t unfinished = 0;
  int64_t max_ns = 0;
  __int128 total_ns = 0;
  __int128 self_ns = 0;
  __int128 whole_ns = 0;
  Histogram durations;

  void Add(const storage::Window& window, int64_t begin_ns, int64_t end_ns, bool finished) {
    total_ns += window.Clip(end_ns) - window.Clip(begin_ns);
    if (!finished) {
      ++unfinished;
      return;
    }
    ++count;
    whole_ns += end_ns - begin_ns;
    max_ns = std::max(max_ns, end_ns - begin_ns);
    durations.Add(end_ns - begin_ns);
  }

  void Merge(const Totals& other) {
    count += other.count;
    unfinished += other.unfinished;
    max_ns = std::max(max_ns, other.max_ns);
    total_ns += other.total_ns;
    self_ns += other.self_ns;
    whole_ns += other.whole_ns;
    durations.Merge(other.durations);
  }
};

using Key = std::tuple<v1::Event::Kind, std::string, std::string>;  // kind, category, name
using Table = absl::node_hash_map<Key, Totals>;

// Self time is the time for which a span is the newest selected one on its thread.
struct SpanVisitor : storage::ReplayVisitor {
  void StartRun(const storage::Run& run, std::span<StackedSpan> /*stack*/) {
    last_ns = window.Clip(run.start.last_ns);
  }
  void Advance(const Step& step, std::span<StackedSpan> stack) {
    const int64_t now_ns = window.Clip(step.ns);
    for (size_t depth = stack.size(); depth-- > 0;) {
      if (Totals* totals = by_name[stack[depth].name]) [[likely]] {
        totals->self_ns += now_ns - last_ns;
        break;
      }
    }
    last_ns = now_ns;
  }
  void Close(const Step& step, const StackedSpan& span) const {
    Totals* totals = by_name[span.name];
    if (totals == nullptr || !window.Overlaps(span.begin_ns, step.ns)) return;
    totals->Add(window, std::min(span.begin_ns, step.ns), step.ns, step.op == storage::kEnd);
  }

  const storage::Window window;
  Totals* const* by_name;
  int64_t last_ns;
};

// The same result for a block that needs no clipping or selecting, and whose spans all nest.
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
          by_name[span.name]->Add({}, 0, std::max<int64_t>(span.ns, 0), true);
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

void AddBlock(Reading& reading, Cursor& cursor, Table& table) {
  const std::vector<storage::Name>& names = cursor.block.head.names;
  std::vector<Totals*> spans(names.size());
  std::vector<Totals*> work(names.size());
  for (size_t i = 0; i < names.size(); ++i) {
    if (cursor.selected[i] != 0)
      spans[i] = &table[{v1::Event::SPAN, names[i].category, names[i].name}];
  }
  const storage::Window window = reading.window();
  if (!NestedSpans::Suits(reading, cursor)) {
    SpanVisitor visitor{{}, window, spans.data()};
    reading.Replay(cursor, visitor);
  } else if (NestedSpans nested; !nested.Add(cursor.block, spans)) {
    reading.NoteDamage(*cursor.ref, MalformedBlock(*cursor.ref));
  }
  ForEachRowEvent(reading, cursor, [&](const Event& event) {
    if (event.has(Event::kImpossible) || event.has(Event::kBeginMissing)) return;
    Totals*& totals = (event.kind == v1::Event::DEVICE ? work : spans)[event.name];
    if (totals == nullptr)
      totals = &table[{event.kind, names[event.name].category, names[event.name].name}];
    totals->Add(window, event.ts_ns, event.end_ns(), event.has_duration());
    if (event.kind == v1::Event::DEVICE || event.has(Event::kFree)) {
      totals->self_ns += window.Clip(event.end_ns()) - window.Clip(event.ts_ns);
    }
  });
}

void FillRow(const Key& key, const Totals& totals, v1::StatsRow& row) {
  const auto narrow = [](__int128 ns) {
    return static_cast<int64_t>(std::clamp<__int128>(ns, 0, INT64_MAX));
  };
  const auto percentile = [&totals](unsigned percent) {
    return std::min(static_cast<int64_t>(totals.durations.Percentile(percent, totals.count)),
                    totals.max_ns);
  };
  row.set_kind(std::get<0>(key));
  row.set_category(ValidUtf8(std::get<1>(key)));
  row.set_name(ValidUtf8(std::get<2>(key)));
  row.set_count(totals.count);
  row.set_unfinished(totals.unfinished);
  row.set_total_ns(narrow(totals.total_ns));
  row.set_self_ns(narrow(totals.self_ns));
  if (totals.count == 0) return;
  row.set_mean_ns(static_cast<double>(totals.whole_ns) / static_cast<double>(totals.count));
  row.set_max_ns(totals.max_ns);
  row.set_p50_ns(percentile(50));
  row.set_p99_ns(percentile(99));
}

}  // namespace

absl::Status Stats(const storage::Source& source, const v1::Scope& scope,
                   const Sink<v1::StatsResponse>& sink) {
  Responses responses(sink);
  Reading reading(source, responses.AsProgress());
  RETURN_IF_ERROR(reading.SetScope(scope));
  std::array<Table, Reading::kMostWorkers> tables;
  RETURN_IF_ERROR(reading.ForEachBlock(
      [&](size_t worker, Cursor& cursor) { AddBlock(reading, cursor, tables[worker]); }));
  for (Table& other : std::span(tables).subspan(1)) {
    for (const auto& [key, totals] : std::exchange(other, {})) tables[0][key].Merge(totals);
  }
  std::vector<const Table::value_type*> rows;
  for (const Table::value_type& row : tables[0]) {
    if (row.second.count + row.second.unfinished != 0) rows.push_back(&row);
  }
  std::ranges::sort(rows, [](const auto* a, const auto* b) {
    return std::tie(b->second.total_ns, a->first) < std::tie(a->second.total_ns, b->first);
  });
  for (const auto* row : rows) {
    v1::StatsRow& message = *responses.next().add_rows();
    FillRow(row->first, row->second, message);
    RETURN_IF_ERROR(responses.Added(message.ByteSizeLong()));
  }
  return responses.Finish(Coverage(reading));
}

}  // namespace tracer::query
