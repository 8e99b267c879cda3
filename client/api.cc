// The functions of <tracer/tracer.h>: each checks its gate and describes one record.
#include <algorithm>
#include <iterator>

#include "client/connection.h"
#include "client/names.h"
#include "client/quick_writer.h"
#include "client/record_writer.h"
#include "client/ring_memory.h"
#include "tracer/tracer.h"

namespace tracer::client {
namespace {

using abi::Kind;

// With the other countdown and the recording path's 128 words, under 256 trace points in all.
constexpr int32_t kCountdown = 60;

bool GateIsOn(Process& process, uint32_t category) {
  if (abi::Load(process.gates[category]) == TRACER_ABI_GATE_UNSET) [[unlikely]] {
    const Lock lock(process);  // waits out a change of ring
    GuessGates(process);
  }
  return abi::Load(process.gates[category]) >= TRACER_ABI_GATE_GUESSED_ON;
}

// A category handle is its index + 1. Device and schema handles add a name id in the high half.
uint32_t CategoryOf(uint64_t handle) { return static_cast<uint32_t>(handle) - 1; }

// Returns the process if the handle is valid.
Process* ProcessWith(uint64_t handle) {
  Process* process = handle == 0 ? nullptr : ReadyProcess();
  const bool valid = process != nullptr && CategoryOf(handle) < abi::Load(process->category_count);
  return valid ? process : nullptr;
}

[[gnu::noinline]] Process* RecordingOnceReady(uint64_t handle) {
  Process* process = ProcessWith(handle);
  if (process == nullptr) return nullptr;
  if (GateIsOn(*process, CategoryOf(handle))) return process;
  if (--tracer_this_thread.countdown[0] >= 0) return nullptr;
  tracer_this_thread.countdown[0] = kCountdown;
  PollIfDue(*process);
  return GateIsOn(*process, CategoryOf(handle)) ? process : nullptr;
}

// Returns the process if the handle's category is being recorded.
[[gnu::always_inline]] inline Process* Recording(uint64_t handle) {
  Process* process = this_process;
  if (process != nullptr && abi::Load(process->local->pid) != 0 &&
      CategoryOf(handle) < abi::Load(process->category_count)) [[likely]] {
    const uint8_t gate = abi::Load(process->gates[CategoryOf(handle)]);
    if (gate >= TRACER_ABI_GATE_GUESSED_ON) return process;
    if (gate != TRACER_ABI_GATE_UNSET && --tracer_this_thread.countdown[0] > 0) return nullptr;
  }
  return RecordingOnceReady(handle);
}

[[gnu::noinline]] void LookUpName(Process& process, Record& record, const char* name) {
  const std::string_view text = Text(name, abi::kMaxNameBytes);
  // An empty name has no inline form.
  if (text.empty() || WorthInterning(process)) {
    record.name_id = InternName(process, record.category, text,
                                text.empty() ? NameSource::kFixed : NameSource::kRunTime);
    RecentName(process, name).Set(record.name_id);
  }
  if (record.name_id == 0) record.inline_name = text;
}

void NameAtRunTime(Process& process, Record& record, const char* name) {
  record.name_id = RecallName(process, record.category, name);
  if (record.name_id == 0) LookUpName(process, record, name);
}

template <typename Payload>
void Attach(Record& record, const Payload& payload) {
  static_assert(sizeof(Payload) % 8 == 0);
  record.payload = &payload;
  record.payload_bytes = sizeof(payload);
}

// `id` matters only to the halves of an asynchronous span.
[[gnu::always_inline]] inline void WriteWithId(Process& process, Record& record, uint64_t id) {
  if (record.kind != Kind::kAsyncBegin && record.kind != Kind::kAsyncEnd) {
    Write(process, record);
    return;
  }
  uint64_t& lost_ends = process.lost_async_ends[id * 0x9e3779b97f4a7c15 >> 58];
  const abi::AsyncPayload payload{id, abi::Load(lost_ends)};
  Attach(record, payload);
  if (!Write(process, record) && record.kind == Kind::kAsyncEnd) {
    __atomic_add_fetch(&lost_ends, 1, __ATOMIC_RELEASE);
  }
}

[[gnu::noinline]] void EmitAny(Process& process, uint32_t category, Kind kind, const char* name,
                               std::span<const tracer_arg> args, uint64_t id) {
  Record record{.kind = kind, .category = category, .args = args};
  if (kind != Kind::kEnd && kind != Kind::kAsyncEnd) NameAtRunTime(process, record, name);
  WriteWithId(process, record, id);
}

[[gnu::always_inline]] inline void Emit(uint64_t handle, Kind kind, const char* name,
                                        const tracer_arg* args, size_t count, uint64_t id = 0) {
  Process* process = Recording(handle);
  if (process == nullptr) return;
  const uint32_t category = CategoryOf(handle);
  if (count == 0 && ShortKind(kind) != 0 && category != abi::kOverflowCategory) {
    const uint32_t name_id = kind == Kind::kEnd ? process->ring().control->category_names[category]
                                                : RecallName(*process, category, name);
    if (tracer_write_short(name_id, ShortKind(kind)) != 0) return;
  }
  EmitAny(*process, category, kind, name, {args, args ? count : 0}, id);
}

template <typename Payload>
bool EmitPayload(uint64_t handle, Kind kind, const Payload& payload, const char* name = nullptr,
                 const tracer_arg* args = nullptr, size_t count = 0) {
  Process* process = Recording(handle);
  if (process == nullptr) return false;
  Record record{.kind = kind, .category = CategoryOf(handle), .args = {args, args ? count : 0}};
  NameAtRunTime(*process, record, name);
  Attach(record, payload);
  return Write(*process, record);
}

Kind KindOfSite(int kind) {
  static constexpr Kind kKinds[] = {Kind::kBegin,   Kind::kEnd,     Kind::kInstant,
                                    Kind::kCounter, Kind::kTrigger, Kind::kAsyncBegin,
                                    Kind::kAsyncEnd};
  return kKinds[kind - TRACER_EMIT_BEGIN];
}

[[gnu::noinline]] void EmitAtSite(const tracer_site& site, int kind, const char* dynamic_name,
                                  uint64_t id, const tracer_arg* args, size_t count) {
  // After a fork, the site saw the parent's gate.
  const uint32_t category = abi::Load(site.category_index);
  Process* process = Recording(category + 1);
  if (process == nullptr) return;
  Record record{.kind = KindOfSite(kind), .category = category, .args = {args, count}};
  if (dynamic_name != nullptr) {
    NameAtRunTime(*process, record, dynamic_name);
  } else if ((record.name_id = abi::Load(site.name_id)) == 0) {
    record.inline_name = Text(site.name, abi::kMaxNameBytes);
  }
  WriteWithId(*process, record, id);
}

// Keeps a description in the name table, where sessions that start later still find it.
uint64_t Describe(tracer_category category, const void* bytes, size_t size) {
  Process* process = ProcessWith(category);
  if (process == nullptr) return 0;
  const uint64_t id = InternName(*process, CategoryOf(category),
                                 {static_cast<const char*>(bytes), size}, NameSource::kFixed);
  // With no room for it, the events that need it are counted as dropped.
  return id == 0 ? abi::kOverflowCategory + 1 : id << 32 | category;
}

template <typename Change>
void ChangeLabels(Change change) {
  Process* process = ReadyProcess();
  if (process == nullptr) return;
  const Lock lock(*process);
  change(process->labels);
  PublishLabels(*process);
  Nudge(*process);
}

}  // namespace
}  // namespace tracer::client

using namespace tracer::client;  // NOLINT(google-build-using-namespace): C functions are global
namespace abi = tracer::abi;

int tracer_site_poll(tracer_site* site) {
  for (int32_t& countdown : tracer_this_thread.countdown) countdown = kCountdown;
  Process* process = ReadyProcess();
  if (process == nullptr) return 0;
  PollIfDue(*process);
  const auto gate = reinterpret_cast<uintptr_t>(abi::Load(site->gate));
  if (gate - reinterpret_cast<uintptr_t>(process->gates) >= abi::kMaxCategories) {
    const uint32_t category =
        InternCategory(*process, Text(site->category, abi::kMaxCategoryBytes));
    if (category != abi::kOverflowCategory) {
      abi::Store(site->name_id, InternName(*process, category, Text(site->name, abi::kMaxNameBytes),
                                           NameSource::kFixed));
    }
    abi::Store(site->category_index, category);
    abi::Store(site->gate, &process->gates[category]);
  }
  return GateIsOn(*process, abi::Load(site->category_index)) ? 1 : 0;
}

void tracer_site_emit(tracer_site* site, int kind, const char* dynamic_name, uint64_t id,
                      const tracer_arg* args, size_t count) {
  const bool is_plain = dynamic_name == nullptr && kind < TRACER_EMIT_ASYNC_BEGIN;
  if (!is_plain ||
      !WriteQuickly(
          {.kind = KindOfSite(kind), .name_id = abi::Load(site->name_id), .args = {args, count}}))
    EmitAtSite(*site, kind, dynamic_name, id, args, count);
}

void tracer_set_thread_name(const char* name) {
  if (Process* process = ReadyProcess()) SetThreadName(*process, name);
}

void tracer_set_process_name(const char* name) {
  ChangeLabels([name](abi::Labels& labels) { CopyLabel(labels.process, name); });
}

void tracer_set_job(const char* job) {
  ChangeLabels([job](abi::Labels& labels) { CopyLabel(labels.job, job); });
}

void tracer_set_rank(int64_t rank) {
  ChangeLabels([rank](abi::Labels& labels) { labels.rank = rank; });
}

int64_t tracer_get_rank() {
  const Process* process = ReadyProcess();
  return process == nullptr ? -1 : abi::Load(process->labels.rank);
}

void tracer_set_notice(const char* notice) {
  ChangeLabels([notice](abi::Labels& labels) { CopyLabel(labels.notice, notice); });
}

void tracer_count_dropped(tracer_category category, uint64_t count) {
  if (Process* process = Recording(category)) {
    __atomic_add_fetch(&abi::DropCount(*process->ring().control, CategoryOf(category), 0), count,
                       __ATOMIC_RELAXED);
  }
}

tracer_category tracer_category_register(const char* category) {
  Process* process = ReadyProcess();
  if (process == nullptr) return 0;
  return InternCategory(*process, Text(category, abi::kMaxCategoryBytes)) + 1;
}

int tracer_enabled(tracer_category category) { return Recording(category) != nullptr ? 1 : 0; }

void tracer_begin(tracer_category category, const char* name, const tracer_arg* args,
                  size_t count) {
  Emit(category, Kind::kBegin, name, args, count);
}

void tracer_end(tracer_category category, const tracer_arg* args, size_t count) {
  Emit(category, Kind::kEnd, nullptr, args, count);
}

void tracer_instant(tracer_category category, const char* name, const tracer_arg* args,
                    size_t count) {
  Emit(category, Kind::kInstant, name, args, count);
}

void tracer_trigger(tracer_category category, const char* name, const tracer_arg* args,
                    size_t count) {
  Emit(category, Kind::kTrigger, name, args, count);
}

void tracer_counter(tracer_category category, const char* name, tracer_arg value) {
  value.key = nullptr;
  Emit(category, Kind::kCounter, name, &value, 1);
}

void tracer_async_begin(tracer_category category, const char* name, uint64_t id,
                        const tracer_arg* args, size_t count) {
  Emit(category, Kind::kAsyncBegin, name, args, count, id);
}

void tracer_async_end(tracer_category category, uint64_t id, const tracer_arg* args, size_t count) {
  Emit(category, Kind::kAsyncEnd, nullptr, args, count, id);
}

uint64_t tracer_now() {
  const Process* process = this_process != nullptr ? this_process : FindProcess();
  return process == nullptr ? 0 : Now(*process);
}

void tracer_span_at(tracer_category category, const tracer_timed_span* span) {
  if (span == nullptr) return;
  const abi::SpanAtPayload payload{span->begin, span->end, span->launch_id, span->tid,
                                   span->is_launch != 0};
  EmitPayload(category, Kind::kSpanAt, payload, span->name, span->args, span->arg_count);
}

tracer_schema tracer_schema_register(tracer_category category, const tracer_field* fields,
                                     size_t count) {
  if (fields == nullptr || count > abi::kMaxSchemaFields) return 0;
  abi::SchemaField schema[abi::kMaxSchemaFields];
  for (size_t i = 0; i < count; ++i) {
    schema[i] = {.offset = fields[i].offset,
                 .count = fields[i].count,
                 .size = static_cast<uint8_t>(fields[i].size),
                 .type = static_cast<abi::ArgType>(fields[i].type)};
    CopyLabel(schema[i].name, fields[i].name);
  }
  return Describe(category, schema, count * sizeof(abi::SchemaField));
}

uint64_t tracer_blob(tracer_schema schema, const char* name, const void* data, size_t size) {
  Process* process = Recording(schema);
  if (process == nullptr) return 0;
  const abi::BlobPayload payload{static_cast<uint32_t>(schema >> 32)};
  tracer_arg bytes = tracer_arg_text(nullptr, static_cast<const char*>(data), data ? size : 0);
  bytes.type = static_cast<uint32_t>(abi::ArgType::kBytes);
  Record record{.kind = Kind::kBlob, .category = CategoryOf(schema), .args = {&bytes, 1}};
  Attach(record, payload);
  // A copy whose address stays here, so that the compiler knows its shape.
  Record known = record;
  known.name_id = RecallName(*process, record.category, name);
  if (record.category != abi::kOverflowCategory && WriteQuickly(known))
    return tracer_this_thread.cursor->last_tick;
  NameAtRunTime(*process, record, name);
  const bool has_counter = Write(*process, record) && process->clock == abi::Clock::kCounter;
  return has_counter ? tracer_this_thread.cursor->last_tick : 0;
}

uint64_t tracer_read_counter() { return tracer_abi_ticks(); }

tracer_device tracer_device_register(tracer_category runtime, const tracer_device_info* info) {
  if (info == nullptr) return 0;
  struct {
    abi::DeviceEntry entry;
    char name[256];
  } device;
  device.entry = {info->ticks_per_second, info->valid_bits, info->index};
  CopyLabel(device.name, info->name);
  return Describe(runtime, &device, sizeof(device.entry) + strlen(device.name));
}

uint64_t tracer_launch_begin(tracer_category runtime, const char* name, uint64_t id,
                             const tracer_arg* args, size_t count) {
  const bool recorded =
      EmitPayload(runtime, Kind::kLaunch, abi::LaunchPayload{id}, name, args, count);
  return recorded ? tracer_this_thread.cursor->last_tick : 0;
}

void tracer_launch_cancel(tracer_category runtime, uint64_t id) {
  EmitPayload(runtime, Kind::kCancel, abi::LaunchPayload{id});
}

void tracer_launch_depends(tracer_category runtime, uint64_t id, uint64_t waits_for) {
  EmitPayload(runtime, Kind::kDependency, abi::DependencyPayload{id, waits_for});
}

void tracer_complete(tracer_device device, const tracer_completion* completion) {
  if (completion == nullptr) return;
  const abi::CompletionPayload payload{.id = completion->launch_id,
                                       .queued = completion->queued,
                                       .submitted = completion->submitted,
                                       .start = completion->start,
                                       .end = completion->end,
                                       .device = static_cast<uint32_t>(device >> 32),
                                       .queue = completion->queue,
                                       .status = completion->status,
                                       .work = completion->work};
  EmitPayload(device, Kind::kCompletion, payload, completion->name, completion->args,
              completion->arg_count);
}

void tracer_clock_sample(tracer_device device, uint64_t host_before, uint64_t device_tick,
                         uint64_t host_after) {
  const abi::ClockSamplePayload payload{host_before, device_tick, host_after,
                                        static_cast<uint32_t>(device >> 32)};
  EmitPayload(device, Kind::kClockSample, payload);
}
