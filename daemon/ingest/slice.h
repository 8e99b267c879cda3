// Whole records from one chunk, still in the ring.
#ifndef DAEMON_INGEST_SLICE_H_
#define DAEMON_INGEST_SLICE_H_

#include <algorithm>
#include <cstdint>
#include <string_view>

#include "client/abi/records.h"
#include "client/abi/ring.h"

namespace tracer::daemon {

// Reads a word of the ring exactly once.
inline uint64_t ReadWord(const uint64_t* word) { return __atomic_load_n(word, __ATOMIC_RELAXED); }

struct Slice {
  uint32_t lane;
  uint64_t sequence;
  const uint64_t* chunk;
  uint32_t begin;  // in words
  uint32_t end;
  uint64_t tick;  // the first record's delta counts from this
  int32_t tid;
  uint32_t thread_serial;
  std::string_view thread_name;

  // Moves `begin` past each record for which `skip(offset, tick)` holds, up to the first for which
  // it does not. Keeps within the slice whatever the words say.
  void SkipWhile(auto skip) {
    while (begin < end) {
      const uint64_t word = ReadWord(chunk + begin);
      uint64_t next_tick = tick + abi::RecordDelta(word);
      uint32_t words = 1;
      if ((word & abi::kLongBit) != 0) {
        words = std::clamp(abi::RecordField(word), 1U, end - begin);
        if (abi::Kind{abi::RecordKind(word)} == abi::Kind::kTime && words >= 3) {
          next_tick = ReadWord(chunk + begin + 2);
        }
      }
      if (!skip(begin, next_tick)) return;
      begin += words;
      tick = next_tick;
    }
  }
};

}  // namespace tracer::daemon

#endif  // DAEMON_INGEST_SLICE_H_
