// The records in a chunk. Each starts with a word that holds its kind in the low byte and the
// ticks since the previous record in the high half. Short records (tracer/inline_abi.h) end there.
// Long ones give their length, so a reader skips the kinds that it does not know:
//
//   word 0   ticks << 32 | length in words << 8 | kind
//   word 1   LongHeader
//   then     the payload, the inline name and the arguments, each padded to a word
#ifndef CLIENT_ABI_RECORDS_H_
#define CLIENT_ABI_RECORDS_H_

#include <cstddef>
#include <cstdint>

namespace tracer::abi {

inline constexpr uint8_t kLongBit = 0x80;

enum class Kind : uint8_t {
  kTime = 0x80,         // TimePayload
  kGap = 0x81,          // a GapEntry for each category; none means that all open spans are in doubt
  kBegin = 0x82,        // no payload
  kEnd = 0x83,          // no payload
  kInstant = 0x84,      // no payload
  kCounter = 0x85,      // its one argument is the value
  kTrigger = 0x86,      // no payload
  kBlob = 0x87,         // BlobPayload; its one argument is the bytes
  kAsyncBegin = 0x88,   // AsyncPayload
  kAsyncEnd = 0x89,     // AsyncPayload
  kSpanAt = 0x8a,       // SpanAtPayload
  kLaunch = 0x8b,       // LaunchPayload; also begins a span
  kCancel = 0x8c,       // LaunchPayload
  kCompletion = 0x8d,   // CompletionPayload
  kClockSample = 0x8e,  // ClockSamplePayload
  kDependency = 0x8f,   // DependencyPayload
};

constexpr uint8_t RecordKind(uint64_t word) { return word & 0xff; }
constexpr uint32_t RecordField(uint64_t word) { return (word >> 8) & 0xffffff; }
constexpr uint32_t RecordDelta(uint64_t word) { return word >> 32; }
constexpr size_t WordsFor(size_t bytes) { return (bytes + 7) / 8; }

struct LongHeader {
  uint32_t name_id;  // with an inline name, any entry of the right category
  uint16_t inline_name_size;
  uint8_t payload_words;
  uint8_t arg_count;
};

// The values are those of the public tracer_arg_type.
enum class ArgType : uint8_t { kInt = 1, kUint, kDouble, kBool, kHex, kString, kBytes, kBinary };

// Followed by the value (a word, or `size` bytes for text and bytes) and then the key.
struct ArgHeader {
  ArgType type;
  uint8_t key_size;
  uint16_t size;
  uint32_t reserved;
};

inline constexpr size_t kMaxArgs = 32;
inline constexpr size_t kMaxKeyBytes = 64;
inline constexpr size_t kMaxValueBytes = 2048;

// Sets the time, where a delta would not fit.
struct TimePayload {
  uint64_t tick;
};

// What a run of drops did to one category's depth on this thread.
struct GapEntry {
  uint32_t category;
  uint32_t reserved;
  int32_t lowest;  // never above 0
  int32_t final;
};

struct AsyncPayload {
  uint64_t id;
  // Ends dropped so far among ids that hash alike. Halves pair only if they agree on it.
  uint64_t lost_ends;
};

struct SpanAtPayload {
  uint64_t begin_tick;
  uint64_t end_tick;
  uint64_t launch_id;
  int32_t tid;
  uint32_t is_launch;
};

struct LaunchPayload {
  uint64_t id;
};

struct DependencyPayload {
  uint64_t id;
  uint64_t waits_for;
};

struct CompletionPayload {
  uint64_t id;
  uint64_t queued;
  uint64_t submitted;
  uint64_t start;
  uint64_t end;
  uint32_t device;  // the name id of a DeviceEntry
  uint32_t queue;
  int32_t status;
  uint32_t work;
};

struct ClockSamplePayload {
  uint64_t host_before;
  uint64_t device_tick;
  uint64_t host_after;
  uint32_t device;
  uint32_t reserved;
};

struct BlobPayload {
  uint32_t schema;  // the name id of an array of SchemaField
  uint32_t reserved;
};

// In the name table, followed by the device's name.
struct DeviceEntry {
  uint64_t ticks_per_second;
  uint32_t valid_bits;
  uint32_t index;
};

struct SchemaField {
  char name[32];
  uint16_t offset;
  uint16_t count;
  uint8_t size;  // of one element
  ArgType type;
  uint16_t reserved;
};
inline constexpr size_t kMaxSchemaFields = 64;

static_assert(sizeof(LongHeader) == 8 && sizeof(ArgHeader) == 8 && sizeof(GapEntry) == 16);
static_assert(sizeof(CompletionPayload) == 56 && sizeof(SchemaField) == 40);

}  // namespace tracer::abi

#endif  // CLIENT_ABI_RECORDS_H_
