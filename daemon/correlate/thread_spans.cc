#include "daemon/correlate/thread_spans.h"

#include <algorithm>

namespace tracer::daemon {

using storage::Op;

static_assert(TRACER_ABI_BEGIN - 1 == Op::kBegin && TRACER_ABI_END - 1 == Op::kEnd &&
              TRACER_ABI_INSTANT - 1 == Op::kInstant);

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

void ThreadSpans::TakeSimple(Slice& slice, std::span<const RingNames::Entry> names,
                             uint64_t latest_tick) {
  if (!in_run_) return;
  // Staged here, so that the loop checks no capacity.
  uint32_t symbols[abi::kChunkWords];
  uint32_t deltas[abi::kChunkWords];
  const storage::TimeBase time = draft_.block.head.time;
  const uint64_t* const words = slice.chunk + slice.begin;
  const size_t available = slice.end - slice.begin;
  Open* const bottom = stack_.data();
  Open* const ceiling = bottom + stack_.size();
  Open* top = bottom + depth_;
  uint64_t tick = slice.tick;
  uint64_t last_tick = last_tick_;
  size_t count = 0;
  for (; count < available; ++count) {
    const uint64_t word = ReadWord(words + count);
    const uint32_t op = abi::RecordKind(word) - 1U;
    const uint32_t id = abi::RecordField(word);
    const uint64_t next_tick = tick + abi::RecordDelta(word);
    if (op > Op::kInstant || id >= names.size() || next_tick > latest_tick ||
        (next_tick - last_tick) >> 32 != 0) {
      break;
    }
    const RingNames::Entry name = names[id];
    if (name.name >= RingNames::Entry::kUnselected) break;
    uint32_t symbol = storage::Symbol(op, name.name);
    if (op == Op::kEnd) {
      if (top == bottom || top[-1].category != name.category) break;
      --top;
      symbol = Op::kEnd;
    } else if (op == Op::kBegin) {
      if (top == ceiling) break;
      *top++ = {name.category, name.name, 0, 0, time.ToNs(next_tick)};
    }
    symbols[count] = symbol;
    deltas[count] = static_cast<uint32_t>(next_tick - last_tick);
    last_tick = tick = next_tick;
  }
  if (count == 0) return;
  symbols_.insert(symbols_.end(), symbols, symbols + count);
  deltas_.insert(deltas_.end(), deltas, deltas + count);
  depth_ = top - bottom;
  last_tick_ = last_tick;
  slice.begin += count;
  slice.tick = tick;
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
  const auto move_to = [](std::vector<uint32_t>& column, std::vector<uint32_t>& part) {
    if (column.empty()) column.swap(part);
    column.insert(column.end(), part.begin(), part.end());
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
