#include "daemon/correlate/thread_spans.h"

#include <algorithm>
#include <cstring>

#include "daemon/correlate/spare_columns.h"

namespace tracer::daemon {

using storage::Op;

namespace {

// Copies words out of the ring as halves, and returns the sum of the high ones.
TRACER_VECTORIZED uint64_t Split(const uint64_t* __restrict words, size_t count,
                                 uint32_t* __restrict low, uint32_t* __restrict high) {
  uint64_t sum = 0;
  for (size_t i = 0; i < count; ++i) {
    const uint64_t word = words[i];
    low[i] = static_cast<uint32_t>(word);
    sum += high[i] = abi::RecordDelta(word);
  }
  return sum;
}

// A loop emits one span again and again. Takes such repeats, and returns how many records that was.
size_t RepeatLeaf(std::span<uint32_t> records, uint32_t begin, uint32_t end,
                  uint32_t begin_symbol) {
  const uint64_t pair = uint64_t{end} << 32 | begin;
  const uint64_t symbols = uint64_t{Op::kEnd} << 32 | begin_symbol;
  size_t count = 0;
  for (; count + 2 <= records.size() && memcmp(&records[count], &pair, sizeof(pair)) == 0;
       count += 2) {
    memcpy(&records[count], &symbols, sizeof(symbols));
  }
  return count;
}

}  // namespace

ThreadSpans::ThreadSpans(Draft& draft, const storage::Thread& thread, uint64_t last_tick,
                         std::span<const LostBegins> lost)
    : draft_(draft), tid_(thread.tid), name_(thread.name), last_tick_(last_tick) {
  for (size_t i = 0; i <= thread.open.size(); ++i) {
    for (; !lost.empty() && lost.front().above <= i; lost = lost.subspan(1)) {
      const uint32_t name = draft_.Name({lost.front().category, ""});
      Push({draft_.CategoryOf(name) | Open::kLost, name, 0, 0, lost.front().count});
    }
    if (i == thread.open.size()) break;
    const storage::OpenSpan& span = thread.open[i];
    Push({draft_.CategoryOf(span.name), span.name, 0, static_cast<uint32_t>(args_.size()),
          span.begin_ns});
    storage::ByteWriter{args_}(span.args);
  }
  column_at_ = args_.size();
}

storage::Thread ThreadSpans::Snapshot() const {
  storage::Thread thread{tid_, name_, draft_.block.head.time.ToNsClamped(last_tick_)};
  for (const Open& span : std::span(stack_).first(depth_)) {
    if ((span.category & Open::kLost) != 0) continue;
    thread.open.push_back({span.name, span.begin_ns});
    storage::ByteReader(std::string_view(args_).substr(span.args_at))(thread.open.back().args);
  }
  return thread;
}

// Until Finish(), a run's sizes say where it starts.
void ThreadSpans::StartRun(uint64_t tick) {
  runs_.push_back({Snapshot(), tick, static_cast<uint32_t>(symbols_.size()),
                   static_cast<uint32_t>(args_.size())});
  last_tick_ = tick;
  in_run_ = true;
}

void ThreadSpans::Become(int32_t tid) {
  AbandonAll();
  tid_ = tid;
  in_run_ = false;
}

size_t ThreadSpans::Pair(std::span<uint32_t> records, std::span<const RingNames::Entry> names,
                         uint32_t first_index) {
  Open* const bottom = stack_.data();
  Open* const ceiling = bottom + stack_.size();
  Open* top = bottom + depth_;
  size_t count = 0;
  uint32_t last_begin = 0;
  for (; count < records.size(); ++count) {
    const uint32_t id = abi::RecordField(records[count]);
    const uint8_t kind = abi::RecordKind(records[count]);
    if (id >= names.size()) [[unlikely]]
      break;
    const RingNames::Entry name = names[id];
    if (kind == TRACER_ABI_END && top != bottom && top[-1].category == name.category) {
      --top;
      if (count != 0 && top->path == Open::kUntimed + first_index + count - 1) {
        const uint32_t end = std::exchange(records[count], Op::kEnd);
        count += RepeatLeaf(records.subspan(count + 1), last_begin, end, records[count - 1]);
      } else {
        records[count] = Op::kEnd;
      }
      // NOLINTNEXTLINE(bugprone-branch-clone): the order of the tests matters
    } else if (name.name >= RingNames::Entry::kUnselected) [[unlikely]] {
      break;
    } else if (kind == TRACER_ABI_BEGIN && top != ceiling) {
      last_begin = records[count];
      top->category = name.category;
      top->name = name.name;
      top++->path = Open::kUntimed + first_index + count;
      records[count] = storage::Symbol(Op::kBegin, name.name);
    } else if (kind == TRACER_ABI_INSTANT) {
      records[count] = storage::Symbol(Op::kInstant, name.name);
    } else {
      break;
    }
  }
  depth_ = top - bottom;
  return count;
}

void ThreadSpans::TakeSimple(Slice& slice, std::span<const RingNames::Entry> names,
                             uint64_t latest_tick) {
  // The ring's deltas can be kept as they are only if they count from the last operation.
  if (!in_run_ || slice.tick != last_tick_ || slice.tick > latest_tick) return;
  const size_t available = slice.end - slice.begin;
  uint32_t* const symbols = SpareColumns::Extend(symbols_, available);
  uint32_t* const deltas = SpareColumns::Extend(deltas_, available);
  size_t count = 0;
  // In growing groups, so that little is split in vain when a long record comes soon.
  for (size_t group = 16; count < available; group *= 4) {
    size_t size = std::min(group, available - count);
    uint64_t ticks =
        Split(slice.chunk + slice.begin + count, size, symbols + count, deltas + count);
    const size_t split = size;
    while (ticks > latest_tick - slice.tick) ticks -= deltas[count + --size];
    const size_t paired = Pair({symbols + count, size}, names, count);
    count += paired;
    slice.tick += ticks - storage::Sum({deltas + count, size - paired});
    if (paired != split) break;
  }
  // Most spans have ended by now, and never needed their time.
  uint64_t tick = slice.tick;
  for (size_t depth = depth_, end = count; depth-- > 0 && stack_[depth].path >= Open::kUntimed;) {
    Open& span = stack_[depth];
    const size_t after = span.path - Open::kUntimed + 1;
    tick -= storage::Sum({deltas + after, std::exchange(end, after) - after});
    span = {span.category, span.name, 0, 0, draft_.block.head.time.ToNs(tick)};
  }
  symbols_.resize(symbols_.size() - available + count);
  deltas_.resize(symbols_.size());
  last_tick_ = slice.tick;
  slice.begin += count;
}

void ThreadSpans::Append(Op op, uint32_t operand, uint64_t tick, std::string_view args) {
  tick = std::max(tick, last_tick_);
  if (!in_run_ || (tick - last_tick_) >> 32 != 0) StartRun(tick);
  symbols_.push_back(storage::Symbol(args.empty() ? op : op | storage::kHasArgs, operand));
  deltas_.push_back(static_cast<uint32_t>(tick - last_tick_));
  last_tick_ = tick;
  if (!args.empty()) storage::ByteWriter{args_}(args);
}

void ThreadSpans::Push(const Open& span) {
  if (depth_ == stack_.size()) stack_.emplace_back();
  stack_[depth_++] = span;
}

// Only a program that leaks spans gets this deep, so its oldest are the ones to give up.
void ThreadSpans::MakeRoom() {
  if (depth_ < storage::kMaxDepth) return;
  for (size_t index = depth_ / 2; index-- > 0;) Close(index, Op::kAbandon, last_tick_, {});
}

void ThreadSpans::Close(size_t index, Op op, uint64_t tick, std::string_view args) {
  const auto is_stored = [](const Open& span) { return (span.category & Open::kLost) == 0; };
  const std::span<Open> above = std::span(stack_).first(depth_).subspan(index + 1);
  if (is_stored(stack_[index])) Append(op, std::ranges::count_if(above, is_stored), tick, args);
  for (Open span : above) {
    span.path = 0;
    stack_[index++] = span;
  }
  --depth_;
}

size_t ThreadSpans::Newest(uint32_t category) const {
  for (size_t index = depth_; index-- > 0;) {
    if ((stack_[index].category & ~Open::kLost) == category) return index;
  }
  return depth_;
}

void ThreadSpans::Begin(RingNames::Entry name, uint64_t tick, std::string_view args) {
  MakeRoom();
  const auto args_at = static_cast<uint32_t>(args.empty() ? 0 : args_.size());
  Append(Op::kBegin, name.name, tick, args);
  Push({name.category, name.name, 0, args_at, draft_.block.head.time.ToNs(last_tick_)});
}

void ThreadSpans::End(RingNames::Entry name, uint64_t tick, std::string_view args) {
  const size_t index = Newest(name.category);
  const bool is_lost = index != depth_ && (stack_[index].category & Open::kLost) != 0;
  if (index == depth_ || is_lost) Append(Op::kLoneEnd, name.name, tick, args);
  if (index != depth_ && (!is_lost || --stack_[index].begin_ns <= 0)) {
    Close(index, Op::kEnd, tick, args);
  }
}

void ThreadSpans::Point(Op op, uint32_t name, uint64_t tick, std::string_view args) {
  Append(op, name, tick, args);
}

void ThreadSpans::Gap(const std::string& category, int64_t lowest, int64_t final) {
  const uint32_t name = draft_.Name({category, ""});
  const uint32_t id = draft_.CategoryOf(name);
  size_t index = 0;
  for (int64_t ends = -lowest; ends > 0 && (index = Newest(id)) != depth_;) {
    Open& span = stack_[index];
    const int64_t count = (span.category & Open::kLost) != 0 ? span.begin_ns : 1;
    if (count > ends) {
      span.begin_ns -= ends;
    } else {
      Close(index, Op::kAbandon, last_tick_, {});
    }
    ends -= count;
  }
  if (final <= lowest) return;
  MakeRoom();
  Push({id | Open::kLost, name, 0, 0, final - lowest});
}

void ThreadSpans::AbandonAll() {
  while (depth_ != 0) Close(depth_ - 1, Op::kAbandon, last_tick_, {});
}

uint32_t ThreadSpans::Path() {
  size_t index = depth_;
  while (index > 0 && stack_[index - 1].path == 0) --index;
  uint32_t path = index == 0 ? 0 : stack_[index - 1].path;
  for (Open& span : std::span(stack_).first(depth_).subspan(index)) {
    if ((span.category & Open::kLost) == 0) path = draft_.Path(path, span.name);
    span.path = path;
  }
  return path;
}

storage::Thread ThreadSpans::Finish(std::vector<LostBegins>& lost) {
  storage::Block& block = draft_.block;
  for (size_t i = 0; i < runs_.size(); ++i) {
    storage::Run& run = runs_[i];
    const bool is_last = i + 1 == runs_.size();
    run.op_count = (is_last ? symbols_.size() : runs_[i + 1].op_count) - run.op_count;
    run.args_size = (is_last ? args_.size() : runs_[i + 1].args_size) - run.args_size;
    if (run.start.tid == tid_) run.start.name = name_;
    block.head.runs.push_back(std::move(run));
  }
  const auto move_to = [](storage::Column& column, storage::Column& part) {
    if (column.empty()) column.swap(part);
    std::ranges::copy(part, SpareColumns::Extend(column, part.size()));
    SpareColumns::Recycle(std::move(part));
  };
  move_to(block.columns.symbols, symbols_);
  move_to(block.columns.deltas, deltas_);
  block.columns.args.append(args_, column_at_);

  lost.clear();
  for (uint32_t i = 0; i < depth_; ++i) {
    if ((stack_[i].category & Open::kLost) == 0) continue;
    lost.push_back({static_cast<uint32_t>(i - lost.size()),
                    block.head.names[stack_[i].name].category, stack_[i].begin_ns});
  }
  return Snapshot();
}

}  // namespace tracer::daemon
