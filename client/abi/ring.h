// The layout of a process's ring: one sealed memfd, written by the client and drained by the
// daemon. This is a public ABI; docs/ring-layout.md gives the protocol and the rules for growth.
//
// Fields are plain integers reached through Load() and Store(), since the two sides are separate
// programs. The daemon trusts none of them.
#ifndef CLIENT_ABI_RING_H_
#define CLIENT_ABI_RING_H_

#include <cstddef>
#include <cstdint>

#include "client/abi/policy.h"
#include "tracer/inline_abi.h"

namespace tracer::abi {

inline constexpr uint64_t kRingMagic = 0x474e495252435254;  // "TRCRRING"
inline constexpr uint32_t kRingVersion = 1;

inline constexpr size_t kChunkBytes = 8192;
inline constexpr size_t kChunkWords = kChunkBytes / 8;
inline constexpr uint32_t kMinChunks = 8;
inline constexpr uint32_t kMaxChunks = 131072;
inline constexpr uint32_t kMaxLanes = 16384;
inline constexpr uint32_t kMaxCategories = 1024;
inline constexpr size_t kNameTableBytes = size_t{8} << 20;
inline constexpr size_t kNameAlignment = 16;
inline constexpr uint32_t kNameIds = kNameTableBytes / kNameAlignment;
inline constexpr size_t kMaxNameBytes = 4096;
inline constexpr size_t kMaxCategoryBytes = 255;
inline constexpr size_t kLabelBytes = 64;
inline constexpr uint32_t kDropStripes = 8;

// Counts the events of categories past kMaxCategories, which are all dropped.
inline constexpr uint32_t kOverflowCategory = 0;

template <typename T>
T Load(const T& field) {
  T value;
  __atomic_load(&field, &value, __ATOMIC_ACQUIRE);
  return value;
}

template <typename T, typename V>
void Store(T& field, V value) {
  auto converted = static_cast<T>(value);
  __atomic_store(&field, &converted, __ATOMIC_RELEASE);
}

struct Labels {
  int64_t rank;  // negative if there is none
  char process[kLabelBytes];
  char job[kLabelBytes];
  char notice[2 * kLabelBytes];
};

struct RingHeader {
  // Fixed before the ring is handed over.
  uint64_t magic;
  uint32_t version;
  uint32_t chunk_count;
  uint64_t ring_id;
  int32_t pid;  // in the process's own namespace
  int32_t ring_fd;

  // Written by the client.
  Clock clock;
  uint32_t exited;  // the clean-exit mark
  uint32_t category_count;
  uint32_t labels_version;  // odd while `labels` changes
  Labels labels;
  alignas(64) uint64_t claims;  // raised after a claimed chunk's header is whole
  uint32_t chunks_touched;      // no chunk from this index on was ever claimed

  // Written by the daemon.
  alignas(64) uint64_t releases;  // raised after chunks are freed
  uint64_t holder;                // the instance id of the daemon that has it mapped, or 0
  uint32_t policy_is_set;
  Policy policy;
};

// Everything before the owner table. Pages cost memory only once they are touched.
struct RingControl {
  RingHeader header;
  uint8_t after_header[65536 - sizeof(RingHeader)];
  uint8_t gates[65536];  // the first kMaxCategories; alone in a page of any size
  uint32_t category_names[kMaxCategories];
  // The part of each category's drop count that every session has stored. Daemon-written.
  uint64_t drops_settled[kMaxCategories];
  uint64_t drops[kMaxCategories / 8][kDropStripes][8];
  uint8_t after_drops[52 << 10];
  uint8_t names[kNameTableBytes];
};

// Threads count in different cache lines, so that a full ring does not slow them down.
inline uint64_t& DropCount(RingControl& control, uint32_t category, uint32_t stripe) {
  return control.drops[category / 8][stripe % kDropStripes][category % 8];
}

// Starts each entry of the name table, at byte id * kNameAlignment. Entries never change.
struct NameEntry {
  uint16_t category;
  uint16_t size;  // of the bytes that follow
};

// Word 0 of a chunk holds the count of published words, header included, and this bit.
inline constexpr uint64_t kSealed = uint64_t{1} << 32;

struct ChunkHeader {
  uint64_t head;
  uint64_t owner;  // stored last: the header is whole once this equals the owner table's word
  uint64_t base_tick;
  int32_t tid;
  uint32_t thread_serial;  // changes when the lane passes to another thread
  char thread_name[32];
};
inline constexpr size_t kChunkHeaderWords = sizeof(ChunkHeader) / 8;

// A word of the owner table: 0 for a free chunk, else whose it is. A lane's sequence numbers
// start at 1 and only rise.
constexpr uint64_t Owner(uint32_t lane, uint64_t sequence) { return sequence << 16 | lane; }
constexpr uint32_t OwnerLane(uint64_t owner) { return owner & 0xffff; }
constexpr uint64_t OwnerSequence(uint64_t owner) { return owner >> 16; }

constexpr size_t ChunksOffset(uint32_t chunk_count) {
  return sizeof(RingControl) + (chunk_count * sizeof(uint64_t) + 65535) / 65536 * 65536;
}
constexpr size_t RingBytes(uint32_t chunk_count) {
  return ChunksOffset(chunk_count) + chunk_count * kChunkBytes;
}

// The parts of a mapped ring. Owns nothing.
struct RingView {
  RingControl* control;
  uint32_t chunk_count;

  RingHeader& header() const { return control->header; }
  uint64_t* owners() const { return reinterpret_cast<uint64_t*>(control + 1); }
  uint64_t* chunk(uint32_t index) const {
    return reinterpret_cast<uint64_t*>(control) + ChunksOffset(chunk_count) / 8 +
           index * kChunkWords;
  }
};

static_assert(sizeof(ChunkHeader) == 64);
static_assert(offsetof(RingHeader, labels) == 48 && offsetof(RingHeader, claims) == 320);
static_assert(offsetof(RingHeader, releases) == 384 && offsetof(RingHeader, policy) == 408);
static_assert(offsetof(RingControl, gates) == 65536 && offsetof(RingControl, names) == 262144);

}  // namespace tracer::abi

#endif  // CLIENT_ABI_RING_H_
