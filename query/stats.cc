// Stats(): totals and distributions by name and group.
#include "absl/container/node_hash_map.h"
#include "base/text.h"
#include "query/coverage.h"
#include "query/grouping.h"
#include "query/late_launches.h"
#include "query/nested_spans.h"
#include "query/responses.h"
#include "query/stretches.h"

namespace tracer::query {
namespace {

using storage::StackedSpan;
using storage::Step;

constexpr size_t kMostRows = 250'000;
constexpr uint32_t kMostSlowest = 1000;

using Key = std::tuple<v1::Event::Kind, std::string, std::string,
                       std::vector<std::string>>;  // kind, category, name, group

struct Table {
  absl::node_hash_map<Key, Totals> rows;
  Totals unwanted;  // of the names that do not match
};

// An argument may come with a span's end, so its self time in earlier blocks waits here for its
// row.
class CarriedSelfTime {
 public:
  void Add(uint64_t stream, const Event& span, const std::string& name, int64_t self_ns,
           Totals* row) {
    const std::lock_guard lock(mutex_);
    Entry& entry = entries_[{stream, span.tid, span.ts_ns, name}];
    entry = {entry.self_ns + self_ns, row == nullptr ? entry.row : row};
  }

  void Settle() {
    for (const auto& [key, entry] : entries_) {
      if (entry.row != nullptr) entry.row->self_ns += entry.self_ns;
    }
  }

 private:
  struct Entry {
    int64_t self_ns;
    Totals* row;
  };

  std::mutex mutex_;
  absl::flat_hash_map<std::tuple<uint64_t, int32_t, int64_t, std::string>, Entry> entries_;
};

// Adds one block. Self time is the time for which a span is the newest selected one on its thread.
class BlockTotals : public storage::ReplayVisitor {
 public:
  BlockTotals(Reading& reading, Cursor& cursor, const v1::StatsRequest& request,
              const Grouping& grouping, CarriedSelfTime& carried, Table& table)
      : reading_(reading),
        cursor_(cursor),
        head_(cursor.block.head),
        window_(reading.window()),
        most_slowest_(request.slowest()),
        grouping_(grouping),
        carried_(carried),
        table_(table),
        named_(Named(cursor, request.names())),
        spans_(named_.size()) {}

  void Add() {
    if (most_slowest_ != 0 || grouping_.has(Grouping::kThread) || !AddNested())
      reading_.Replay(cursor_, *this);
    ForEachRowEvent(reading_, cursor_, [this](const Event& event) { AddRowEvent(event); });
    if (!grouping_.has(Grouping::kQueue) && !grouping_.has(Grouping::kArg)) ChargeDeviceTime();
  }

  void StartRun(const storage::Run& run, std::span<StackedSpan> /*stack*/) {
    last_ns_ = window_.Clip(run.start.last_ns);
    if (std::exchange(tid_, run.start.tid) != tid_ && grouping_.has(Grouping::kThread))
      std::ranges::fill(spans_, nullptr);
  }

  void Advance(const Step& step, std::span<StackedSpan> stack) {
    const int64_t now_ns = window_.Clip(step.ns);
    if (StackedSpan* span = NewestSelected(stack, cursor_.selected.data()))
      span->scratch += now_ns - last_ns_;
    last_ns_ = now_ns;
  }

  void Close(const Step& step, const StackedSpan& span) {
    if (named_[span.name] == 0 || !window_.Overlaps(span.begin_ns, step.ns)) return;
    Event event = SpanOf(span);
    event.flags = step.op == storage::kEnd ? 0 : Event::kUnfinished;
    event.dur_ns = std::max<int64_t>(step.ns - span.begin_ns, 0);
    event.end_args = step.args;
    Totals& row = RowOfRun(event);
    row.self_ns += span.scratch;
    Count(event, row);
    if (span.op_index == StackedSpan::kInherited) Carry(event, 0, &row);
  }

  void FinishRun(std::span<StackedSpan> stack) {
    for (const StackedSpan& span : stack) {
      if (span.scratch == 0 || named_[span.name] == 0) continue;
      if (!Carry(SpanOf(span), span.scratch, nullptr))
        RowOfRun(SpanOf(span)).self_ns += span.scratch;
    }
  }

 private:
  Event SpanOf(const StackedSpan& span) const {
    return {v1::Event::SPAN, 0, span.name, tid_, 0, span.begin_ns, 0, span.args};
  }

  bool GroupsByArgOf(const Event& event) const {
    return grouping_.has(Grouping::kArg) && event.args.size() + event.end_args.size() != 0;
  }

  [[gnu::noinline]] Totals& Row(const Event& event) {
    const storage::Name& name = head_.names[event.name];
    return table_.rows[{event.kind, name.category, name.name, grouping_.Of(head_, event)}];
  }

  Totals& RowOfRun(const Event& event) {
    if (GroupsByArgOf(event)) return Row(event);
    Totals*& row = spans_[event.name];
    return *(row != nullptr ? row : row = &Row(event));
  }

  bool Carry(const Event& span, int64_t self_ns, Totals* row) {
    if (grouping_.has(Grouping::kArg))
      carried_.Add(cursor_.ref->summary.stream, span, head_.names[span.name].name, self_ns, row);
    return grouping_.has(Grouping::kArg);
  }

  void Count(const Event& event, Totals& row) {
    row.Add(window_, event);
    if (!event.has(Event::kUnfinished))
      row.Offer({event.dur_ns, event.ts_ns, head_.process.pid, event.tid}, most_slowest_);
  }

  bool AddNested() {
    // Spans that began or end in other blocks may have arguments there.
    if (grouping_.has(Grouping::kArg) || !NestedSpans::Suits(reading_, cursor_)) return false;
    for (uint32_t name = 0; name < spans_.size(); ++name)
      spans_[name] = named_[name] == 0 ? &table_.unwanted : &Row({v1::Event::SPAN, 0, name});
    if (NestedSpans nested; !nested.Add(cursor_.block, spans_))
      reading_.NoteDamage(*cursor_.ref, MalformedBlock(*cursor_.ref));
    return true;
  }

  void AddRowEvent(const Event& event) {
    if (event.has(Event::kImpossible) || event.has(Event::kBeginMissing) || named_[event.name] == 0)
      return;
    const storage::DeviceEvent* work = event.device;
    Totals*& row = others_[{event.name, event.tid, work == nullptr ? ~0U : work->device,
                            work == nullptr ? 0 : work->queue}];
    if (row == nullptr || grouping_.has(Grouping::kArg)) row = &Row(event);
    Count(event, *row);
    if (work != nullptr) row->AddDeviceFacts(event);
    if (work != nullptr || event.has(Event::kFree)) {
      row->self_ns += window_.Clip(event.end_ns()) - window_.Clip(event.ts_ns);
    } else {
      Carry(event, 0, row);
    }
  }

  // Whether or not the work's own category is selected.
  void ChargeDeviceTime() {
    absl::flat_hash_map<std::pair<uint32_t, int32_t>, int64_t> by_stack;
    for (const storage::DeviceEvent& work : cursor_.block.rows.device_events) {
      const Event event = DeviceEventIn(cursor_.block, work);
      if (WorkOf(work) != v1::Event::OTHER && event.dur_ns > 0)
        by_stack[{work.launch.path, event.tid}] +=
            window_.Clip(event.end_ns()) - window_.Clip(event.ts_ns);
    }
    for (const auto& [stack, ns] : by_stack) {
      std::set<Totals*> rows;  // recursion is charged once
      for (const uint32_t name : StackOf(head_, stack.first)) {
        if (named_[name] != 0) rows.insert(&Row({v1::Event::SPAN, 0, name, stack.second}));
      }
      for (Totals* row : rows) row->device_ns += ns;
    }
  }

  Reading& reading_;
  Cursor& cursor_;
  const storage::Block::Head& head_;
  const storage::Window window_;
  const size_t most_slowest_;
  const Grouping& grouping_;
  CarriedSelfTime& carried_;
  Table& table_;
  const std::vector<uint8_t> named_;
  std::vector<Totals*> spans_;  // by name, for the run's thread
  absl::flat_hash_map<std::tuple<uint32_t, int32_t, uint32_t, uint32_t>, Totals*>
      others_;  // by name, thread, device and queue
  int32_t tid_ = 0;
  int64_t last_ns_ = 0;
};

absl::Status SendRows(const Table& table, const v1::StatsRequest& request, bool charges,
                      Responses<v1::StatsResponse>& responses) {
  std::vector<const std::pair<const Key, Totals>*> rows;
  for (const auto& row : table.rows) {
    if (row.second.count + row.second.unfinished + row.second.device_ns != 0) rows.push_back(&row);
  }
  std::ranges::sort(rows, [](const auto* a, const auto* b) {
    return std::tie(b->second.total_ns, a->first) < std::tie(a->second.total_ns, b->first);
  });
  for (const auto* row : rows) {
    const auto& [kind, category, name, group] = row->first;
    v1::StatsRow& message = *responses.next().add_rows();
    message.set_kind(kind);
    message.set_category(ValidUtf8(category));
    message.set_name(ValidUtf8(name));
    for (const std::string& label : group) message.add_group(ValidUtf8(label));
    if (charges && kind == v1::Event::SPAN) message.set_device_ns(Narrow(row->second.device_ns));
    row->second.Fill(message, request.histograms());
    RETURN_IF_ERROR(responses.Added(message));
  }
  return absl::OkStatus();
}

}  // namespace

absl::Status Stats(const storage::Source& source, const v1::StatsRequest& request,
                   const Sink<v1::StatsResponse>& sink) {
  if (request.slowest() > kMostSlowest)
    return absl::InvalidArgumentError("at most the 1,000 slowest can be listed.");
  ASSIGN_OR_RETURN(const Grouping grouping, Grouping::Parse(request, source.info().host));
  Responses responses(sink);
  Reading reading(source, responses.AsProgress());
  RETURN_IF_ERROR(reading.SetScope(request.scope()));
  LateLaunches late_launches;
  RETURN_IF_ERROR(late_launches.Load(reading));
  std::array<Table, Reading::kMostWorkers> tables;
  CarriedSelfTime carried;
  RETURN_IF_ERROR(reading.ForEachBlock([&](size_t worker, Cursor& cursor) {
    late_launches.Patch(cursor);
    BlockTotals(reading, cursor, request, grouping, carried, tables[worker]).Add();
    if (request.group_by_size() != 0 && tables[worker].rows.size() > kMostRows) {
      reading.Abort(absl::ResourceExhaustedError(
          "that makes over 250,000 rows. Narrow the window or the names, or group by less."));
    }
  }));
  carried.Settle();
  for (Table& other : std::span(tables).subspan(1)) {
    for (const auto& [key, totals] : std::exchange(other.rows, {}))
      tables[0].rows[key].Merge(totals, request.slowest());
  }
  RETURN_IF_ERROR(SendRows(tables[0], request,
                           !grouping.has(Grouping::kQueue) && !grouping.has(Grouping::kArg),
                           responses));
  return responses.Finish(Coverage(reading));
}

}  // namespace tracer::query
