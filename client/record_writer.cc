#include "client/record_writer.h"

#include <algorithm>

#include "client/chunks.h"
#include "client/connection.h"
#include "client/drops.h"
#include "client/quick_writer.h"
#include "client/ring_memory.h"

namespace tracer::client {
namespace {

// The inline path returns to the library this often, so that a restarted daemon is noticed.
constexpr uint64_t kWordsBetweenPolls = 128;

constexpr size_t kTimeRecordWords = 3;

bool UsesCounter(const Process& process) {
  return abi::Load(process.clock) != abi::Clock::kMonotonic;
}

Writer* CurrentWriter(Process& process) {
  auto* writer = reinterpret_cast<Writer*>(tracer_this_thread.cursor);
  return writer != nullptr && writer->tid != 0 ? writer : AttachThread(process);
}

void Append(tracer_cursor& cursor, const Record& record, uint64_t tick) {
  const size_t text_room = kMaxRecordWords - MostWordsWithoutText(record);
  Publish(cursor,
          Encode(record, tick - cursor.last_tick, text_room, /*may_cut=*/true,
                 cursor.chunk + cursor.used),
          tick);
}

// Makes room for `words` at `tick`, after the records that must come before them.
[[gnu::noinline]] bool Prepare(Process& process, Writer& writer, size_t words, uint64_t tick) {
  tracer_cursor& cursor = writer.cursor;
  if (abi::RingControl* control = process.ring().control; writer.control != control) {
    cursor.chunk = nullptr;
    writer.sequence = 0;
    writer.gap = {};
    writer.control = control;
  }
  TakeNestedDrops(writer);
  Gap& gap = writer.gap;
  const bool has_gap = gap.spoils_all || gap.count != 0;
  const size_t gap_bytes = gap.spoils_all ? 0 : gap.count * sizeof(abi::GapEntry);
  const bool has_pause = (tick - cursor.last_tick) >> 32 != 0;
  words += (has_gap ? 2 + gap_bytes / 8 : 0) + (has_pause ? kTimeRecordWords : 0);
  if (cursor.chunk == nullptr || cursor.used + words > abi::kChunkWords) {
    if (!NextChunk(process, writer, tick)) return false;
  } else if (has_pause) {
    const Record time{.kind = abi::Kind::kTime, .payload = &tick, .payload_bytes = sizeof(tick)};
    cursor.last_tick = tick;
    Append(cursor, time, tick);
  }
  if (has_gap) {
    const Record lost{.kind = abi::Kind::kGap, .payload = gap.entries, .payload_bytes = gap_bytes};
    Append(cursor, lost, tick);
    gap = {};
  }
  // The inline path can only read the counter.
  if (UsesCounter(process)) {
    cursor.limit = std::min<uint64_t>(abi::kChunkWords, cursor.used + kWordsBetweenPolls);
  }
  __atomic_signal_fence(__ATOMIC_SEQ_CST);
  if (HasNestedDrops(writer)) cursor.limit = 0;
  return true;
}

[[gnu::noinline]] bool WriteSlowly(Process& process, const Record& record) {
  Writer* writer = record.category == abi::kOverflowCategory ? nullptr : CurrentWriter(process);
  if (writer == nullptr) {
    CountDrop(process, record, 0);
    return false;
  }
  tracer_cursor& cursor = writer->cursor;
  if (cursor.busy != 0 && !RecoverFromLongjmp(*writer)) {
    CountNestedDrop(process, *writer, record);
    return false;
  }
  cursor.busy = tracer_abi_stack_pointer();
  __atomic_signal_fence(__ATOMIC_SEQ_CST);

  const size_t words = MostWords(record);
  const bool at_limit = cursor.used >= cursor.limit || cursor.used + words > abi::kChunkWords;
  if (at_limit) PollIfDue(process);
  const uint64_t tick = Now(process);
  const bool fits =
      (!at_limit && (tick - cursor.last_tick) >> 32 == 0) || Prepare(process, *writer, words, tick);
  if (fits) {
    Append(cursor, record, tick);
  } else {
    CountDropInGap(process, *writer, record);
  }
  __atomic_signal_fence(__ATOMIC_SEQ_CST);
  cursor.busy = 0;
  return fits;
}

}  // namespace

uint64_t Now(const Process& process) {
  return UsesCounter(process) ? tracer_abi_ticks()
                              : ClockNs(CLOCK_MONOTONIC_RAW) - process.time_namespace_offset_ns;
}

bool Write(Process& process, Record& record) {
  if (record.name_id == 0) record.name_id = process.ring().control->category_names[record.category];
  return (record.category != abi::kOverflowCategory && WriteQuickly(record)) ||
         WriteSlowly(process, record);
}

void SetThreadName(Process& process, const char* name) {
  Writer* writer = CurrentWriter(process);
  if (writer == nullptr || writer->cursor.busy != 0) return;
  const Lock lock(process);  // keeps signal handlers from changing the chunk
  CopyLabel(writer->name, name);
  writer->named_by_program = true;
  if (auto* header = reinterpret_cast<abi::ChunkHeader*>(writer->cursor.chunk)) {
    memcpy(header->thread_name, writer->name, sizeof(writer->name));
  }
}

}  // namespace tracer::client
