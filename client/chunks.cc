#include "client/chunks.h"

#include <sys/prctl.h>

#include <algorithm>
#include <bit>

#include "client/abi/test_point.h"
#include "client/connection.h"

namespace tracer::client {
namespace {

// The daemon is woken this many times for each ringful.
constexpr uint32_t kNudgesPerRing = 32;

// Takes the lowest free chunk, so that memory is touched only as far as it is needed.
// Returns `chunk_count` if there is none.
uint32_t Claim(Process& process, abi::RingView ring, uint64_t owner) {
  const uint64_t releases = abi::Load(ring.header().releases) << 32;
  const uint64_t hint = abi::Load(process.claim_hint);
  uint32_t index = (hint ^ releases) >> 32 == 0 ? static_cast<uint32_t>(hint) : 0;
  if (index == ring.chunk_count) return index;
  for (; index < ring.chunk_count; ++index) {
    uint64_t free = 0;
    // Pairs with the daemon's store of 0, which follows its last read of the chunk.
    if (abi::Load(ring.owners()[index]) == 0 &&
        __atomic_compare_exchange_n(&ring.owners()[index], &free, owner, false, __ATOMIC_ACQ_REL,
                                    __ATOMIC_RELAXED)) {
      break;
    }
  }
  abi::Store(process.claim_hint, releases | std::min(index + 1, ring.chunk_count));
  return index;
}

void RaiseTo(uint32_t& value, uint32_t least) {
  uint32_t seen = abi::Load(value);
  while (seen < least && !__atomic_compare_exchange_n(&value, &seen, least, true, __ATOMIC_RELEASE,
                                                      __ATOMIC_RELAXED)) {
  }
}

}  // namespace

bool NextChunk(Process& process, Writer& writer, uint64_t tick) {
  const abi::RingView ring{writer.control, process.chunk_count};
  SealChunk(writer);
  TRACER_TEST_POINT("chunk_sealed");
  // Raised first, so that a longjmp from here on leaves a hole and never a number used twice.
  const uint64_t owner = abi::Owner(writer.lane, ++writer.sequence);
  const uint32_t index = Claim(process, ring, owner);
  if (index == ring.chunk_count) {
    --writer.sequence;
    return false;
  }
  TRACER_TEST_POINT("chunk_claimed");
  RaiseTo(ring.header().chunks_touched, index + 1);

  // Threads tend to be named early, so ask often at first and then seldom.
  if (!writer.named_by_program &&
      (writer.name[0] == '\0' || std::has_single_bit(writer.sequence))) {
    const KeepErrno keep_errno;
    prctl(PR_GET_NAME, writer.name);
  }
  auto& header = *reinterpret_cast<abi::ChunkHeader*>(ring.chunk(index));
  abi::Store(header.head, abi::kChunkHeaderWords);
  header.base_tick = tick;
  header.tid = writer.tid;
  header.thread_serial = writer.thread_serial;
  memcpy(header.thread_name, writer.name, sizeof(writer.name));
  abi::Store(header.owner, owner);
  TRACER_TEST_POINT("chunk_stamped");
  const uint64_t claims = __atomic_add_fetch(&ring.header().claims, 1, __ATOMIC_RELEASE);

  writer.cursor.used = abi::kChunkHeaderWords;
  writer.cursor.last_tick = tick;
  writer.cursor.chunk = ring.chunk(index);
  if (claims % std::max(ring.chunk_count / kNudgesPerRing, 2U) == 0) {
    const Lock lock(process, Lock::kOnlyIfFree);
    if (lock.held()) Nudge(process);
  }
  return true;
}

}  // namespace tracer::client
