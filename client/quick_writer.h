// The common case of a long record, which like the macros' own path needs only the thread's cursor.
#ifndef CLIENT_QUICK_WRITER_H_
#define CLIENT_QUICK_WRITER_H_

#include "client/abi/test_point.h"
#include "client/drops.h"
#include "client/record_encoding.h"

namespace tracer::client {

[[gnu::always_inline]] inline void Publish(tracer_cursor& cursor, size_t words, uint64_t tick) {
  TRACER_TEST_POINT("record_written");
  uint64_t* const chunk = cursor.chunk;
  const uint64_t used = cursor.used + words;
  abi::Store(*chunk, used);
  cursor.used = used;
  cursor.last_tick = tick;
  // The daemon's core last had these lines. A caller's next locked instruction would wait for them.
  for (const size_t ahead : {48, 56}) __builtin_prefetch(chunk + used + ahead, /*for writing*/ 1);
}

// Returns false, having published nothing, if it takes Write(). Inlined, it leaves out the parts
// that a caller's records never have.
[[gnu::always_inline]] inline bool WriteQuickly(const Record& record) {
  auto* const writer = reinterpret_cast<Writer*>(tracer_this_thread.cursor);
  if (writer == nullptr || writer->cursor.busy != 0 || record.name_id == 0) return false;
  tracer_cursor& cursor = writer->cursor;
  cursor.busy = tracer_abi_stack_pointer();
  __atomic_signal_fence(__ATOMIC_SEQ_CST);
  const uint64_t limit = cursor.limit;
  const uint64_t end = cursor.used + MostWordsWithoutText(record);
  uint64_t tick = 0;
  size_t words = 0;
  if (cursor.used < limit && end <= abi::kChunkWords &&
      ((tick = tracer_abi_ticks()) - cursor.last_tick) >> 32 == 0) [[likely]] {
    words = Encode(record, tick - cursor.last_tick, abi::kChunkWords - end, /*may_cut=*/false,
                   cursor.chunk + cursor.used);
  }
  if (words != 0) [[likely]] {
    Publish(cursor, words, tick);
    // The limit paces the polls, for which a record counts as one word.
    cursor.limit = std::min<uint64_t>(limit + words - 1, abi::kChunkWords);
    __atomic_signal_fence(__ATOMIC_SEQ_CST);
    if (HasNestedDrops(*writer)) [[unlikely]]
      cursor.limit = 0;
  }
  __atomic_signal_fence(__ATOMIC_SEQ_CST);
  cursor.busy = 0;
  return words != 0;
}

}  // namespace tracer::client

#endif  // CLIENT_QUICK_WRITER_H_
