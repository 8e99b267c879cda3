#include "daemon/ingest/long_record.h"

#include <algorithm>
#include <bitset>

#include "absl/strings/str_cat.h"
#include "daemon/ingest/ring.h"
#include "daemon/ingest/slice.h"
#include "storage/args.h"

namespace tracer::daemon {
namespace {

using storage::Arg;

static_assert(static_cast<int>(abi::ArgType::kInt) == Arg::kInt &&
              static_cast<int>(abi::ArgType::kString) == Arg::kString);

// Keeps a schema whose fields overlap from multiplying the size of each blob.
constexpr size_t kMostExpandedBytes = 8192;

bool IsNumber(abi::ArgType type) {
  return type >= abi::ArgType::kInt && type < abi::ArgType::kString;
}

// `bytes` is one to eight of them.
uint64_t Widen(abi::ArgType type, std::string_view bytes) {
  uint64_t bits = 0;
  bytes.copy(reinterpret_cast<char*>(&bits), sizeof(bits));
  const size_t unused = 64 - 8 * bytes.size();
  if (type == abi::ArgType::kInt) return static_cast<int64_t>(bits << unused) >> unused;
  if (type != abi::ArgType::kDouble || bytes.size() != sizeof(float)) return bits;
  return std::bit_cast<uint64_t>(double{std::bit_cast<float>(static_cast<uint32_t>(bits))});
}

}  // namespace

bool LongRecord::Parse(uint64_t first, const uint64_t* at, size_t room) {
  kind_ = abi::Kind{abi::RecordKind(first)};
  words_ = abi::RecordField(first);
  if (words_ < 2 || words_ > room) return false;
  const auto bytes_at = [at](size_t word, size_t size) {
    return std::string_view(reinterpret_cast<const char*>(at + word), size);
  };
  const auto header = std::bit_cast<abi::LongHeader>(ReadWord(at + 1));
  const size_t name_at = 2 + header.payload_words;
  size_t next = name_at + abi::WordsFor(header.inline_name_size);
  if (next > words_) return false;
  name_id_ = header.name_id;
  payload_ = bytes_at(2, header.payload_words * size_t{8});
  inline_name_ = bytes_at(name_at, std::min<size_t>(header.inline_name_size, abi::kMaxNameBytes));
  blob_ = {};
  args_.clear();
  if (header.arg_count == 0) return true;
  storage::ByteWriter args(args_);
  for (size_t i = 0; i < header.arg_count; ++i) {
    if (next == words_) return false;
    const auto arg = std::bit_cast<abi::ArgHeader>(ReadWord(at + next));
    const size_t value_at = next + 1;
    const size_t key_at = value_at + abi::WordsFor(arg.size);
    if ((next = key_at + abi::WordsFor(arg.key_size)) > words_) return false;
    const auto type = static_cast<Arg::Type>(arg.type);
    const std::string_view key = bytes_at(key_at, arg.key_size);
    if (IsNumber(arg.type) && arg.size == 8) args(Arg{type, key, ReadWord(at + value_at)});
    if (arg.type == abi::ArgType::kString) args(Arg{type, key, 0, bytes_at(value_at, arg.size)});
    if (arg.type == abi::ArgType::kBytes) blob_ = bytes_at(value_at, arg.size);
  }
  return true;
}

void LongRecord::ExpandBlob(std::string_view schema) {
  for (; schema.size() >= sizeof(abi::SchemaField);
       schema.remove_prefix(sizeof(abi::SchemaField))) {
    abi::SchemaField field{};
    memcpy(&field, schema.data(), sizeof(field));
    const std::string name = CopyLabel(field.name);
    const auto type = static_cast<Arg::Type>(field.type);
    std::string_view bytes = blob_.substr(std::min<size_t>(field.offset, blob_.size()));
    if (field.type == abi::ArgType::kString && args_.size() < kMostExpandedBytes) {
      bytes = bytes.substr(0, field.count);
      storage::AppendArg(args_, {type, name, 0, bytes.substr(0, bytes.find('\0'))});
    }
    const bool is_binary = field.type == abi::ArgType::kBinary;
    if ((!IsNumber(field.type) && !is_binary) || field.size == 0 || field.size > 8) continue;
    const size_t count =
        std::min<size_t>(std::max<size_t>(field.count, 1), bytes.size() / field.size);
    for (size_t i = 0; i < count && args_.size() < kMostExpandedBytes; ++i) {
      const std::string key = field.count > 1 ? absl::StrCat(name, "[", i, "]") : name;
      const uint64_t bits = Widen(field.type, bytes.substr(i * field.size, field.size));
      if (is_binary) {
        storage::AppendArg(
            args_, {Arg::kString, key, 0,
                    "0b" + std::bitset<64>(bits).to_string().substr(std::countl_zero(bits | 1))});
      } else {
        storage::AppendArg(args_, {type, key, bits});
      }
    }
  }
}

}  // namespace tracer::daemon
