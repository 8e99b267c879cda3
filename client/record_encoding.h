// Lays a Record out as the words that client/abi/records.h describes.
#ifndef CLIENT_RECORD_ENCODING_H_
#define CLIENT_RECORD_ENCODING_H_

#include <algorithm>
#include <cstring>

#include "client/record_writer.h"

namespace tracer::client {

// 0 if the kind has no short form.
constexpr int ShortKind(abi::Kind kind) {
  return kind == abi::Kind::kBegin     ? TRACER_ABI_BEGIN
         : kind == abi::Kind::kEnd     ? TRACER_ABI_END
         : kind == abi::Kind::kInstant ? TRACER_ABI_INSTANT
                                       : 0;
}

// Measures on construction. Borrows the record.
class RecordEncoding {
 public:
  // Leaves room in an empty chunk for the largest gap record.
  static constexpr size_t kMaxWords = abi::kChunkWords - abi::kChunkHeaderWords - 32;

  explicit RecordEncoding(const Record& record) : record_(record) {
    words_ = 2 + record.payload_bytes / 8 + abi::WordsFor(record.inline_name.size());
    const size_t count = std::min(record.args.size(), abi::kMaxArgs);
    // Text is cut so that the keys and numbers of all arguments always fit.
    size_t text_room = (kMaxWords - words_ - count * (2 + abi::kMaxKeyBytes / 8)) * 8;
    for (; visited_ < count; ++visited_) {
      const tracer_arg& arg = record.args[visited_];
      abi::ArgHeader& header = args_[visited_] = {static_cast<abi::ArgType>(arg.type)};
      if (arg.type == TRACER_TYPE_NONE || arg.type > static_cast<uint32_t>(abi::ArgType::kBytes)) {
        header.type = {};
        continue;
      }
      header.key_size = arg.key == nullptr ? 0 : strnlen(arg.key, abi::kMaxKeyBytes);
      header.size = 8;
      if (header.type >= abi::ArgType::kString) {
        header.size = std::min({size_t{arg.size}, abi::kMaxValueBytes, text_room});
        text_room -= abi::WordsFor(header.size) * 8;
      }
      words_ += 1 + abi::WordsFor(header.size) + abi::WordsFor(header.key_size);
      ++written_;
    }
    if (words_ == 2 && ShortKind(record_.kind) != 0) words_ = 1;
  }

  size_t words() const { return words_; }

  void WriteTo(uint64_t* out, uint64_t delta) const {
    if (words_ == 1) {
      *out = delta << 32 | record_.name_id << 8 | ShortKind(record_.kind);
      return;
    }
    *out++ = delta << 32 | words_ << 8 | static_cast<uint8_t>(record_.kind);
    const abi::LongHeader header{record_.name_id, static_cast<uint16_t>(record_.inline_name.size()),
                                 static_cast<uint8_t>(record_.payload_bytes / 8), written_};
    Put(out, &header, sizeof(header));
    Put(out, record_.payload, record_.payload_bytes);
    Put(out, record_.inline_name.data(), record_.inline_name.size());
    for (size_t i = 0; i < visited_; ++i) {
      const tracer_arg& arg = record_.args[i];
      if (args_[i].type == abi::ArgType{}) continue;
      Put(out, &args_[i], sizeof(abi::ArgHeader));
      if (args_[i].type >= abi::ArgType::kString) {
        Put(out, arg.value.text, args_[i].size);
      } else {
        Put(out, &arg.value, 8);
      }
      Put(out, arg.key, args_[i].key_size);
    }
  }

 private:
  static void Put(uint64_t*& out, const void* bytes, size_t size) {
    if (size != 0) memcpy(out, bytes, size);
    out += abi::WordsFor(size);
  }

  const Record& record_;
  size_t words_;
  size_t visited_ = 0;
  uint8_t written_ = 0;
  abi::ArgHeader args_[abi::kMaxArgs];
};

}  // namespace tracer::client

#endif  // CLIENT_RECORD_ENCODING_H_
