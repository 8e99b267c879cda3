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

// Short text is copied in two pieces that overlap, which spares a call.
[[gnu::always_inline]] inline uint64_t* PutBytes(uint64_t* out, const char* bytes, size_t size) {
  const auto copy_ends = [=](size_t piece) {
    memcpy(out, bytes, piece);
    memcpy(reinterpret_cast<char*>(out) + size - piece, bytes + size - piece, piece);
  };
  if (size - 4 < 4) {
    copy_ends(4);
  } else if (size - 8 < 8) {
    copy_ends(8);
  } else if (size - 16 <= 16) {
    copy_ends(16);
  } else if (size - 32 <= 32) {
    copy_ends(32);
  } else if (size != 0) {
    memcpy(out, bytes, size);
  }
  return out + abi::WordsFor(size);
}

// Keys are short, and two calls of libc would cost more than this loop.
[[gnu::always_inline]] inline size_t PutKey(uint64_t* out, const tracer_arg& arg) {
  const char* const key = arg.key;
  if (key == nullptr) return 0;
  if (const size_t size = arg.size; !HasText(arg) && size - 4 < 12) {
    PutBytes(out, key, size);
    return size;
  }
  char* const to = reinterpret_cast<char*>(out);
  for (size_t size = 0; size < abi::kMaxKeyBytes; ++size) {
    if ((to[size] = key[size]) == '\0') return size;
  }
  return abi::kMaxKeyBytes;
}

// Returns the words that it took. Arguments' text is cut to `text_room` words in all; with
// `may_cut` false, it returns 0 instead.
[[gnu::always_inline]] inline size_t Encode(const Record& record, uint64_t delta, size_t text_room,
                                            bool may_cut, uint64_t* const start) {
  uint64_t* out = start + 2;
  for (size_t at = 0; at < record.payload_bytes; at += 8)
    memcpy(out++, static_cast<const char*>(record.payload) + at, 8);
  out = PutBytes(out, record.inline_name.data(), record.inline_name.size());
  uint64_t arg_count = 0;
  for (const tracer_arg& arg : KeptArgs(record)) {
    const uint64_t type = arg.type;
    uint64_t* const header = out;
    uint64_t size = 8;
    if (type - 1 < TRACER_TYPE_STRING - 1) [[likely]] {
      out[1] = arg.value.bits;
      out += 2;
    } else if (type == TRACER_TYPE_NONE || type > static_cast<uint32_t>(abi::ArgType::kBytes)) {
      continue;
    } else {
      size = std::min(size_t{arg.size}, abi::kMaxValueBytes);
      if (size > text_room * 8 && !may_cut) return 0;
      size = std::min(size, text_room * 8);
      text_room -= abi::WordsFor(size);
      out = PutBytes(out + 1, arg.value.text, size);
    }
    const size_t key_size = PutKey(out, arg);
    out += abi::WordsFor(key_size);
    *header = size << 16 | key_size << 8 | type;  // an ArgHeader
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
