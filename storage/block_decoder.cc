#include <algorithm>

#include "storage/block_codec.h"

namespace tracer::storage {
namespace {

// Several times what the daemon ever writes.
constexpr size_t kMaxSectionBytes = 64 << 20;
constexpr size_t kMaxOps = 8 << 20;

// Checks that each index points at something.
class IndexCheck {
 public:
  explicit IndexCheck(const Block::Head& head) : head_(head) {}

  bool operator()(const auto&... items) const { return (Check(items) && ...); }

 private:
  bool IsName(uint32_t name) const { return name < head_.names.size(); }

  template <typename T>
  bool Check(const std::vector<T>& items) const {
    return std::ranges::all_of(items, [this](const T& item) { return this->Check(item); });
  }
  bool Check(const Launch& launch) const { return launch.path <= head_.paths.size(); }
  bool Check(const Link& link) const { return link.launch.path != 0 && Check(link.launch); }
  bool Check(const Thread& thread) const {
    return thread.open.size() <= kMaxDepth && Check(thread.open);
  }
  bool Check(const Run& run) const { return Check(run.start); }
  bool Check(const PathNode& node) const {
    return IsName(node.name) && node.parent <= &node - head_.paths.data();
  }
  bool Check(const DeviceEvent& event) const {
    return IsName(event.name) && event.device < head_.devices.size() && Check(event.launch);
  }
  bool Check(const Device& device) const {
    return IsName(device.name) &&
           std::max(device.error_ns, device.hindsight_error_ns) <= kMaxTimeNs &&
           (!device.provisional || device.error_ns >= 0);
  }
  bool Check(const auto& named) const { return IsName(named.name); }

  const Block::Head& head_;
};

bool TimesAreInRange(const Block& block) {
  const TimeBase& time = block.head.time;
  if (time.ns_per_tick >> 48 != 0) return false;
  auto deltas = block.columns.deltas.begin();
  for (const Run& run : block.head.runs) {
    const uint64_t last = run.base_tick + Sum({deltas, run.op_count});
    deltas += run.op_count;
    const int64_t first_ns = time.ToNsClamped(run.base_tick);
    const int64_t last_ns = time.ToNsClamped(last);
    if (first_ns == -kMaxTimeNs || last_ns == kMaxTimeNs || last_ns < first_ns) return false;
  }
  return true;
}

}  // namespace

BlockDecoder::BlockDecoder() : context_(ZSTD_createDCtx(), ZSTD_freeDCtx) {}

bool BlockDecoder::ReadSection(ByteReader& in, bool wanted, std::string& plain) {
  size_t size = 0;
  std::string_view stored;
  in(size, stored);
  if (!in.ok() || size > kMaxSectionBytes) return false;
  if (!wanted || stored.size() == size) {
    plain = wanted ? stored : "";
    return true;
  }
  plain.resize(size);
  return ZSTD_decompressDCtx(context_.get(), plain.data(), size, stored.data(), stored.size()) ==
         size;
}

bool BlockDecoder::ReadStruct(ByteReader& in, bool wanted, int64_t shift_ns, auto& object) {
  std::string plain;
  if (!ReadSection(in, wanted, plain)) return false;
  if (!wanted) object = {};
  ByteReader fields(plain, shift_ns);
  if (wanted) fields(object);
  return fields.ok();
}

bool BlockDecoder::ReadColumn(ByteReader& in, bool wanted, size_t count, Column& values) {
  unsigned planes = 0;
  in(planes);
  if (planes > sizeof(uint32_t)) return false;
  if (!wanted) count = 0;
  values.resize(count);
  if (planes == 0) std::ranges::fill(values, 0);
  for (unsigned plane = 0; plane < planes; ++plane) {
    if (!ReadSection(in, wanted, plain_) || plain_.size() != count) return false;
    const auto* __restrict bytes = reinterpret_cast<const uint8_t*>(plain_.data());
    uint32_t* __restrict out = values.data();
    if (plane == 0) {
      std::copy_n(bytes, count, out);
    } else {
      for (size_t i = 0; i < count; ++i) out[i] |= uint32_t{bytes[i]} << (8 * plane);
    }
  }
  return true;
}

bool BlockDecoder::Decode(std::string_view payload, unsigned parts, int64_t shift_ns,
                          Block& block) {
  ByteReader in(payload);
  if (!ReadStruct(in, true, shift_ns, block.head)) return false;
  size_t op_count = 0;
  size_t args_size = 0;
  for (const Run& run : block.head.runs) {
    op_count += run.op_count;
    args_size += run.args_size;
  }
  const bool columns = (parts & kColumns) != 0;
  return op_count <= kMaxOps && ReadColumn(in, columns, op_count, block.columns.symbols) &&
         ReadColumn(in, columns, op_count, block.columns.deltas) &&
         ReadSection(in, columns, block.columns.args) &&
         (!columns || (block.columns.args.size() == args_size && TimesAreInRange(block))) &&
         ReadStruct(in, (parts & kRows) != 0, shift_ns, block.rows) &&
         ReadStruct(in, (parts & kOpen) != 0, shift_ns, block.open) &&
         ReadSection(in, (parts & kResume) != 0, block.resume) &&
         IndexCheck(block.head)(block.head.paths, block.head.devices, block.head.runs,
                                block.rows.device_events, block.rows.spans, block.rows.links,
                                block.rows.notes, block.open.threads, block.open.spans,
                                block.open.launches);
}

}  // namespace tracer::storage
