// Writes and reads structs as varints. A struct lists its fields once, for both directions:
//
//   void Fields(auto& io) { io(name, Time(begin_ns), args); }
//
// docs/segment-format.md gives the encoding of each type.
#ifndef STORAGE_BYTES_H_
#define STORAGE_BYTES_H_

#include <bit>
#include <concepts>
#include <cstdint>
#include <cstring>
#include <string>
#include <string_view>
#include <type_traits>
#include <utility>
#include <vector>

namespace tracer::storage {

// All stored times lie within this of a session's start (36 years), so sums cannot overflow.
inline constexpr int64_t kMaxTimeNs = int64_t{1} << 60;

// A field that is stored as its difference from the previous one in the same series.
enum Series { kTimes, kDeviceTicks, kIds, kSeriesCount };
template <typename T>
struct InSeries {
  T& value;
  Series series;
};
inline InSeries<int64_t> Time(int64_t& ns) { return {ns, kTimes}; }
inline InSeries<uint64_t> DeviceTick(uint64_t& tick) { return {tick, kDeviceTicks}; }
inline InSeries<uint64_t> Id(uint64_t& id) { return {id, kIds}; }

inline void AppendVarint(std::string& out, uint64_t value) {
  for (; value >= 0x80; value >>= 7) out.push_back(static_cast<char>(value | 0x80));
  out.push_back(static_cast<char>(value));
}

constexpr uint64_t ZigZag(uint64_t bits) { return bits << 1 ^ (0 - (bits >> 63)); }
constexpr uint64_t UnZigZag(uint64_t value) { return value >> 1 ^ (0 - (value & 1)); }

template <typename T>
concept Whole = std::integral<T> || std::is_enum_v<T>;

// Appends to `out`, which is whole once the writer is gone.
class ByteWriter {
 public:
  explicit ByteWriter(std::string& out) : out_(out) {}
  ByteWriter(const ByteWriter&) = delete;
  ~ByteWriter() { Flush(); }

  [[gnu::always_inline]] void operator()(const auto&... fields) { (Put(fields), ...); }

 private:
  static constexpr size_t kLongestVarint = 10;

  void Flush() { out_.append(buffer_, std::exchange(used_, 0)); }

  template <Whole T>
  [[gnu::always_inline]] void Put(T value) {
    auto bits = static_cast<uint64_t>(value);
    if (std::is_signed_v<T>) bits = ZigZag(bits);
    if (used_ > sizeof(buffer_) - kLongestVarint) [[unlikely]]
      Flush();
    size_t at = used_;
    for (; bits >= 0x80; bits >>= 7) buffer_[at++] = static_cast<char>(bits | 0x80);
    buffer_[at] = static_cast<char>(bits);
    used_ = at + 1;
  }
  void PutBytes(std::string_view bytes) {
    if (bytes.size() > sizeof(buffer_) - used_) [[unlikely]] {
      Flush();
      out_ += bytes;
    } else {
      used_ += bytes.copy(buffer_ + used_, bytes.size());
    }
  }
  void Put(double value) { PutBytes({reinterpret_cast<const char*>(&value), sizeof(value)}); }
  void Put(std::string_view text) {
    Put(text.size());
    PutBytes(text);
  }
  template <typename T>
  [[gnu::always_inline]] void Put(InSeries<T> field) {
    const auto value = static_cast<uint64_t>(field.value);
    Put(ZigZag(value - previous_[field.series]));
    previous_[field.series] = value;
  }
  template <typename T>
  void Put(const std::vector<T>& items) {
    Put(items.size());
    for (const T& item : items) Put(item);
  }
  template <typename T>
  requires requires(T t, ByteWriter& w) { t.Fields(w); }
  void Put(const T& object) {
    const_cast<T&>(object).Fields(*this);  // one list of fields serves both ways; this only reads
  }

  std::string& out_;
  size_t used_ = 0;
  char buffer_[1024];
  uint64_t previous_[kSeriesCount] = {};
};

// Takes any bytes. After the first fault, fields read as zero and ok() is false. Memory use is
// proportional to the input. String views point into it.
class ByteReader {
 public:
  // `shift_ns` is added to every time.
  explicit ByteReader(std::string_view in, int64_t shift_ns = 0) : in_(in) {
    previous_[kTimes] = shift_ns;
  }

  void operator()(auto&&... fields) { (Get(fields), ...); }

  bool ok() const { return ok_; }
  bool done() const { return in_.empty(); }

 private:
  void Fail() {
    ok_ = false;
    in_ = {};
  }
  std::string_view Take(uint64_t size) {
    if (size > in_.size()) Fail();
    const std::string_view taken = in_.substr(0, size);
    in_.remove_prefix(taken.size());
    return taken;
  }
  uint64_t Varint() {
    uint64_t value = 0;
    for (size_t i = 0; i < in_.size() && i < 10; ++i) {
      value |= static_cast<uint64_t>(in_[i] & 0x7f) << (7 * i);
      if ((in_[i] & 0x80) == 0) {
        in_.remove_prefix(i + 1);
        return value;
      }
    }
    Fail();
    return 0;
  }

  template <Whole T>
  void Get(T& value) {
    value = static_cast<T>(std::is_signed_v<T> ? UnZigZag(Varint()) : Varint());
  }
  void Get(double& value) {
    value = 0;
    Take(sizeof(value)).copy(reinterpret_cast<char*>(&value), sizeof(value));
  }
  void Get(std::string_view& text) { text = Take(Varint()); }
  void Get(std::string& text) { text = Take(Varint()); }
  template <typename T>
  void Get(InSeries<T> field) {
    field.value = static_cast<T>(previous_[field.series] += UnZigZag(Varint()));
    if constexpr (std::is_signed_v<T>) {
      if (field.value < -kMaxTimeNs || field.value > kMaxTimeNs) {
        field.value = 0;
        Fail();
      }
    }
  }
  template <typename T>
  void Get(std::vector<T>& items) {
    items.clear();
    for (uint64_t count = Varint(); count > 0 && ok_; --count) Get(items.emplace_back());
  }
  template <typename T>
  requires requires(T t, ByteReader r) { t.Fields(r); }
  void Get(T& object) { object.Fields(*this); }

  std::string_view in_;
  bool ok_ = true;
  uint64_t previous_[kSeriesCount] = {};
};

}  // namespace tracer::storage

#endif  // STORAGE_BYTES_H_
