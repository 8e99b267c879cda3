// Lays a Record out as the words that client/abi/records.h describes.
#ifndef CLIENT_RECORD_ENCODING_H_
#define CLIENT_RECORD_ENCODING_H_

#include <algorithm>
#include <bit>
#include <cstring>

#include "client/record_writer.h"

namespace tracer::client {

// Leaves room in an empty chunk for the largest gap record.
inline constexpr size_t kMaxRecordWords = abi::kChunkWords - abi::kChunkHeaderWords - 32;
// Without its text.
inline constexpr size_t kMaxArgWords = 2 + abi::kMaxKeyBytes / 8;

// 0 if the kind has no short form.
constexpr int ShortKind(abi::Kind kind) {
  return kind == abi::Kind::kBegin     ? TRACER_ABI_BEGIN
         : kind == abi::Kind::kEnd     ? TRACER_ABI_END
         : kind == abi::Kind::kInstant ? TRACER_ABI_INSTANT
                                       : 0;
}

constexpr bool HasText(const tracer_arg& arg) { return arg.type >= TRACER_TYPE_STRING; }

inline std::span<const tracer_arg> KeptArgs(const Record& record) {
  return record.args.first(std::min(record.args.size(), abi::kMaxArgs));
}

inline size_t MostWordsWithoutText(const Record& record) {
  return 2 + record.payload_bytes / 8 + abi::WordsFor(record.inline_name.size()) +
         KeptArgs(record).size() * kMaxArgWords;
}

// Keys are not measured, so that each is read only once.
inline size_t MostWords(const Record& record) {
  size_t words = MostWordsWithoutText(record);
  for (const tracer_arg& arg : KeptArgs(record))
    words += HasText(arg) ? abi::WordsFor(std::min<size_t>(arg.size, abi::kMaxValueBytes)) : 0;
  return std::min(words, kMaxRecordWords);
}

inline uint64_t* PutBytes(uint64_t* out, const void* bytes, size_t size) {
  if (size != 0) memcpy(out, bytes, size);
  return out + abi::WordsFor(size);
}

// Keys are short, and two calls of libc would cost more than this loop.
inline size_t PutKey(uint64_t* out, const char* key) {
  size_t size = 0;
  for (; key != nullptr && size < abi::kMaxKeyBytes && key[size] != '\0'; ++size)
    reinterpret_cast<char*>(out)[size] = key[size];
  return size;
}

// Returns the words that it took. Text is cut so that all keys and numbers always fit.
[[gnu::always_inline]] inline size_t Encode(const Record& record, uint64_t delta,
                                            uint64_t* const start) {
  uint64_t* out = start + 2;
  for (size_t at = 0; at < record.payload_bytes; at += 8)
    memcpy(out++, static_cast<const char*>(record.payload) + at, 8);
  out = PutBytes(out, record.inline_name.data(), record.inline_name.size());
  size_t text_room = (kMaxRecordWords - MostWordsWithoutText(record)) * 8;
  uint64_t arg_count = 0;
  for (const tracer_arg& arg : KeptArgs(record)) {
    if (arg.type == TRACER_TYPE_NONE || arg.type > static_cast<uint32_t>(abi::ArgType::kBytes))
      continue;
    uint64_t* const header = out++;
    uint64_t size = 8;
    if (HasText(arg)) {
      size = std::min({size_t{arg.size}, abi::kMaxValueBytes, text_room});
      text_room -= abi::WordsFor(size) * 8;
      out = PutBytes(out, arg.value.text, size);
    } else {
      *out++ = arg.value.bits;
    }
    const size_t key_size = PutKey(out, arg.key);
    out += abi::WordsFor(key_size);
    *header = size << 16 | key_size << 8 | arg.type;  // an ArgHeader
    ++arg_count;
  }
  const size_t words = out - start;
  if (words == 2 && ShortKind(record.kind) != 0) {
    *start = delta << 32 | record.name_id << 8 | ShortKind(record.kind);
    return 1;
  }
  start[0] = delta << 32 | words << 8 | static_cast<uint8_t>(record.kind);
  start[1] = arg_count << 56 | record.payload_bytes / 8 << 48 | record.inline_name.size() << 32 |
             record.name_id;  // a LongHeader
  return words;
}

static_assert(std::endian::native == std::endian::little);

}  // namespace tracer::client

#endif  // CLIENT_RECORD_ENCODING_H_
