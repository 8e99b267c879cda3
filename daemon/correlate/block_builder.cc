#include "daemon/correlate/block_builder.h"

#include <algorithm>

#include "storage/args.h"

namespace tracer::daemon {
namespace {

using abi::Kind;
using storage::Note;
using storage::Op;

absl::Status Malformed(const Slice& slice, const char* what) {
  return absl::DataLossError(absl::StrFormat("the record at word %d of chunk %d of lane %d %s",
                                             slice.begin, slice.sequence, slice.lane, what));
}

}  // namespace

BlockBuilder::BlockBuilder(const Ring& ring, const storage::Selection& selection,
                           storage::TimeBase time, uint64_t first_tick,
                           const storage::Block& previous, const BuilderState& state)
    : ring_(ring), selection_(selection), first_tick_(first_tick) {
  draft_.block.head.time = time;
  Carrier carrier(previous.head, draft_);
  for (const BuilderState::Lane& saved : state.lanes) {
    Lane& lane = lanes_[saved.number];
    lane.state = saved;
    if (saved.thread == 0 || saved.thread > previous.open.threads.size()) continue;
    storage::Thread thread = previous.open.threads[saved.thread - 1];
    for (storage::OpenSpan& span : thread.open) span.name = carrier.Name(span.name);
    lane.spans.emplace(draft_, thread, saved.last_tick, saved.lost_begins);
  }
  async_.Restore(previous, state.async, carrier);
  launches_.Restore(previous, state.launches, carrier);
  devices_.Restore(state.devices);
  carried_ = previous.open.launches.size() + previous.open.spans.size();
}

absl::Status BlockBuilder::Add(Slice slice, uint64_t latest_tick, LongRecord& scratch) {
  Lane& lane = lanes_[slice.lane];
  BuilderState::Lane& state = lane.state;
  if (std::pair(slice.sequence, slice.end) <= std::pair(state.sequence, state.offset)) {
    return absl::OkStatus();
  }
  const uint32_t stored = slice.sequence == state.sequence ? state.offset : 0;
  slice.SkipWhile(
      [&](uint32_t offset, uint64_t tick) { return offset < stored || tick < first_tick_; });
  if (slice.begin == slice.end) return absl::OkStatus();

  if (!lane.spans) {
    lane.spans.emplace(draft_, storage::Thread{slice.tid}, std::max(state.last_tick, first_tick_),
                       state.lost_begins);
  }
  ThreadSpans& spans = *lane.spans;
  if (slice.thread_serial != state.thread_serial) spans.Become(slice.tid);
  if (slice.sequence > state.sequence + 1) spans.AbandonAll();
  spans.SetName(slice.thread_name);
  state.number = slice.lane;
  state.sequence = slice.sequence;
  state.offset = slice.end;
  state.thread_serial = slice.thread_serial;
  words_ += slice.end - slice.begin;
  // Another core wrote these lines, and the processor's own prefetching stops at each page.
  for (uint32_t word = slice.begin; word < slice.end; word += 8)
    __builtin_prefetch(slice.chunk + word);
  while (slice.begin < slice.end) {
    const uint64_t* const next = slice.chunk + slice.begin;
    if (slice.end - slice.begin > 1 &&
        ((ReadWord(next) | ReadWord(next + 1)) & abi::kLongBit) == 0) {
      spans.TakeSimple(slice, names_.known(), latest_tick);
      if (slice.begin == slice.end) break;
    }
    RETURN_IF_ERROR(AddRecord(slice, spans, latest_tick, scratch));
  }
  if (slice.tick <= latest_tick) newest_tick_ = std::max(newest_tick_, slice.tick);
  return absl::OkStatus();
}

absl::Status BlockBuilder::AddRecord(Slice& slice, ThreadSpans& spans, uint64_t latest_tick,
                                     LongRecord& record) {
  const uint64_t word = ReadWord(slice.chunk + slice.begin);
  const uint8_t kind = abi::RecordKind(word);
  const bool is_long = (kind & abi::kLongBit) != 0;
  if (kind == 0 ||
      (is_long && !record.Parse(word, slice.chunk + slice.begin, slice.end - slice.begin))) {
    return Malformed(slice, "has no kind, or does not fit its length");
  }
  slice.tick += abi::RecordDelta(word);
  const bool is_event = Kind{kind} != Kind::kTime && Kind{kind} != Kind::kGap;
  RingNames::Entry name{RingNames::Entry::kUnselected};
  if (is_event) name = names_.Find(is_long ? record.name_id() : abi::RecordField(word));
  if (name.name == RingNames::Entry::kInvalid) return Malformed(slice, "has no valid name");
  slice.begin += is_long ? record.words() : 1;
  if (Kind{kind} == Kind::kTime) slice.tick = record.payload<abi::TimePayload>().tick;
  if (Kind{kind} == Kind::kGap) AddGap(record, spans);
  if (name.name == RingNames::Entry::kUnselected) return absl::OkStatus();

  const uint64_t tick = std::max(slice.tick, first_tick_);
  const storage::TimeBase& time = draft_.block.head.time;
  if (tick > latest_tick) {
    ++mistimed_.records;
    mistimed_.from_ns = mistimed_.to_ns = time.ToNs(std::max(spans.last_tick(), first_tick_));
    spans.AbandonAll();
  } else if (is_long) {
    if (!record.inline_name().empty()) name = names_.Inline(name, record.inline_name());
    return AddLong(record, name, tick, spans);
  } else if (kind == TRACER_ABI_BEGIN) {
    spans.Begin(name, tick, {});
  } else if (kind == TRACER_ABI_END) {
    spans.End(name, tick, {});
  } else if (kind == TRACER_ABI_INSTANT) {
    spans.Point(Op::kInstant, name.name, tick, {});
  } else {
    draft_.block.rows.notes.push_back({Note::kUnknown, name.name, time.ToNs(tick), kind});
  }
  return absl::OkStatus();
}

void BlockBuilder::AddGap(const LongRecord& record, ThreadSpans& spans) {
  const size_t count = record.payload_bytes().size() / sizeof(abi::GapEntry);
  if (count == 0) spans.AbandonAll();
  for (size_t i = 0; i < count; ++i) {
    const auto entry = record.payload<abi::GapEntry>(i);
    const std::string category = ring_.Category(entry.category);
    if (selection_.Takes(category)) spans.Gap(category, entry.lowest, entry.final);
  }
}

absl::Status BlockBuilder::AddLong(LongRecord& record, RingNames::Entry name, uint64_t tick,
                                   ThreadSpans& spans) {
  const int64_t ns = draft_.block.head.time.ToNs(tick);
  std::vector<Note>& notes = draft_.block.rows.notes;
  const uint64_t id = record.payload<abi::LaunchPayload>().id;
  switch (record.kind()) {
    case Kind::kBegin:
      spans.Begin(name, tick, record.args());
      break;
    case Kind::kEnd:
      spans.End(name, tick, record.args());
      break;
    case Kind::kBlob:
      if (const uint32_t wanted = record.payload<abi::BlobPayload>().schema; wanted != schema_id_) {
        schema_ = ring_.Name(wanted).value_or(storage::Name()).name;
        schema_id_ = wanted;
      }
      record.ExpandBlob(schema_);
      words_ += record.args().size() / 8;
      [[fallthrough]];
    case Kind::kInstant:
      spans.Point(Op::kInstant, name.name, tick, record.args());
      break;
    case Kind::kCounter:
      spans.Point(Op::kCounter, name.name, tick, record.args());
      break;
    case Kind::kTrigger:
      spans.Point(Op::kTrigger, name.name, tick, record.args());
      break;
    case Kind::kAsyncBegin:
    case Kind::kAsyncEnd:
      async_.Add(record.kind() == Kind::kAsyncEnd, record.payload<abi::AsyncPayload>(),
                 {.name = name.name, .tid = spans.tid(), .begin_ns = ns, .args = record.args()});
      ++rows_;
      break;
    case Kind::kSpanAt:
      AddTimedSpan(record, name.name, tick);
      break;
    case Kind::kLaunch:
      storage::AppendArg(record.args(), {storage::Arg::kLaunchId, "", id});
      spans.Begin(name, tick, record.args());
      launches_.Add(name.category, {id, spans.Path(), spans.tid(),
                                    draft_.block.head.time.ToNs(spans.last_tick())});
      break;
    case Kind::kCancel:
      launches_.Cancel(name.category, id);
      notes.push_back({Note::kCancel, name.name, ns, id});
      break;
    case Kind::kDependency:
      launches_.Depend(name.category, id, record.payload<abi::DependencyPayload>().waits_for);
      notes.push_back({Note::kDependency, name.name, ns, id,
                       record.payload<abi::DependencyPayload>().waits_for});
      break;
    case Kind::kCompletion:
    case Kind::kClockSample:
      return AddDeviceRecord(record, name.name, ns);
    default:
      notes.push_back({Note::kUnknown, name.name, ns, static_cast<uint8_t>(record.kind())});
  }
  return absl::OkStatus();
}

void BlockBuilder::AddTimedSpan(LongRecord& record, uint32_t name, uint64_t tick) {
  const auto span = record.payload<abi::SpanAtPayload>();
  const storage::TimeBase& time = draft_.block.head.time;
  const int64_t ns = time.ToNs(tick);
  // A span that was timed before the session began, or impossibly, keeps only its end.
  const bool is_timed =
      first_tick_ <= span.begin_tick && span.begin_tick <= span.end_tick && span.end_tick <= tick;
  if (!is_timed) {
    draft_.block.rows.spans.push_back(
        {storage::FreeSpan::kLoneEnd, name, span.tid, ns, ns, ns, record.args()});
    return;
  }
  const int64_t begin_ns = time.ToNs(span.begin_tick);
  if (span.is_launch != 0) {
    storage::AppendArg(record.args(), {storage::Arg::kLaunchId, "", span.launch_id});
    launches_.Add(draft_.CategoryOf(name),
                  {span.launch_id, draft_.Path(0, name), span.tid, begin_ns});
  }
  draft_.block.rows.spans.push_back({storage::FreeSpan::kTimed, name, span.tid, begin_ns,
                                     time.ToNs(span.end_tick), ns, record.args()});
}

absl::Status BlockBuilder::AddDeviceRecord(LongRecord& record, uint32_t name, int64_t ns) {
  storage::Block& block = draft_.block;
  const bool is_sample = record.kind() == Kind::kClockSample;
  const auto sample = record.payload<abi::ClockSamplePayload>();
  const auto work = record.payload<abi::CompletionPayload>();
  const uint32_t device = devices_.Find(is_sample ? sample.device : work.device);
  if (device == Devices::kNone)
    return absl::DataLossError("a record names a device that was never registered");
  if (is_sample) {
    const int64_t before_ns = block.head.time.ToNsClamped(sample.host_before);
    const int64_t after_ns = std::min(block.head.time.ToNsClamped(sample.host_after), ns);
    // tracer_now() may have read another clock before the process joined the daemon.
    if (sample.host_before >= first_tick_) {
      devices_.AddSample(device, {before_ns, sample.device_tick, after_ns});
    }
    block.rows.notes.push_back({Note::kClockSample, block.head.devices[device].name, ns,
                                sample.device_tick, static_cast<uint64_t>(after_ns - before_ns)});
  } else {
    storage::DeviceEvent& event = block.rows.device_events.emplace_back();
    event.name = name;
    event.device = device;
    event.queue = work.queue;
    event.work = static_cast<uint8_t>(work.work);
    event.status = work.status;
    event.launch.id = work.id;
    event.launch.ns = event.recorded_ns = ns;
    event.queued_tick = work.queued;
    event.submitted_tick = work.submitted;
    event.start_tick = work.start;
    event.end_tick = work.end;
    if (!record.args().empty()) event.args = record.args();
    ++rows_;
  }
  return absl::OkStatus();
}

void BlockBuilder::AbandonOpenSpans() {
  for (auto& [number, lane] : lanes_) {
    if (lane.spans) lane.spans->AbandonAll();
    lane.state.lost_begins.clear();
  }
}

storage::Block BlockBuilder::Finish(size_t most_open, BuilderState& state) {
  storage::Block& block = draft_.block;
  state.lanes.clear();
  for (auto& [number, lane] : lanes_) {
    lane.state.thread = 0;
    if (lane.spans) {
      lane.state.last_tick = lane.spans->last_tick();
      storage::Thread thread = lane.spans->Finish(lane.state.lost_begins);
      if (!thread.open.empty()) {
        block.open.threads.push_back(std::move(thread));
        lane.state.thread = block.open.threads.size();
      }
    }
    if (lane.state.sequence != 0) state.lanes.push_back(std::move(lane.state));
  }
  state.async = async_.Finish(most_open);
  launches_.Match();
  state.devices = devices_.Finish();
  state.launches = launches_.Finish(most_open);
  if (mistimed_.records != 0) {
    mistimed_.detail = "their stamps lay in the future, as when a suspend resets the clock";
    block.head.losses.push_back(mistimed_);
  }
  return std::move(block);
}

}  // namespace tracer::daemon
