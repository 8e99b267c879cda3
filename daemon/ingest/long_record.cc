#include "daemon/ingest/long_record.h"

#include <algorithm>
#include <bitset>

#include "absl/strings/str_cat.h"
#include "daemon/ingest/ring.h"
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
  memcpy(copy_, at + 1, (words_ - 1) * 8);
  std::string_view rest(reinterpret_cast<const char*>(copy_), (words_ - 1) * 8);
  bool fits = true;
  const auto take = [&](size_t size) {
    const std::string_view part = rest.substr(0, size);
    fits = fits && part.size() == size;
    rest.remove_prefix(abi::WordsFor(part.size()) * 8);
    return part;
  };
  const auto take_struct = [&](auto& object) {
    take(sizeof(object)).copy(reinterpret_cast<char*>(&object), sizeof(object));
  };

  abi::LongHeader header{};
  take_struct(header);
  name_id_ = header.name_id;
  payload_ = take(header.payload_words * size_t{8});
  inline_name_ = take(header.inline_name_size).substr(0, abi::kMaxNameBytes);
  blob_ = {};
  args_.clear();
  for (size_t i = 0; i < header.arg_count && fits; ++i) {
    abi::ArgHeader arg{};
    take_struct(arg);
    const std::string_view value = take(arg.size);
    const std::string_view key = take(arg.key_size);
    const auto type = static_cast<Arg::Type>(arg.type);
    if (arg.type == abi::ArgType::kBytes) blob_ = value;
    if (arg.type == abi::ArgType::kString) storage::AppendArg(args_, {type, key, 0, value});
    if (IsNumber(arg.type) && value.size() == 8)
      storage::AppendArg(args_, {type, key, Widen(arg.type, value)});
  }
  return fits;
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
