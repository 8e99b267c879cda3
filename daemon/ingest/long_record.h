// Takes a long record apart. Each length is read once, and then checked.
#ifndef DAEMON_INGEST_LONG_RECORD_H_
#define DAEMON_INGEST_LONG_RECORD_H_

#include <cstring>
#include <string>
#include <string_view>

#include "client/abi/records.h"
#include "client/abi/ring.h"

namespace tracer::daemon {

// Reused from record to record. What it returns is valid until the next Parse(). Views point into
// the ring, where the client may change their bytes: copy them before looking.
class LongRecord {
 public:
  // `first` is the record's first word, as already read from `at`, and `room` the words left in
  // the slice. Returns false if the parts do not fit in the record, or that in the room.
  bool Parse(uint64_t first, const uint64_t* at, size_t room);

  abi::Kind kind() const { return kind_; }
  size_t words() const { return words_; }
  uint32_t name_id() const { return name_id_; }
  std::string_view inline_name() const { return inline_name_; }
  std::string_view payload_bytes() const { return payload_; }

  // Fields that an older client leaves out read as zero.
  template <typename Payload>
  Payload payload(size_t index = 0) const {
    Payload value{};
    const std::string_view bytes = payload_.substr(index * sizeof(value));
    if (bytes.size() >= sizeof(value)) [[likely]] {
      memcpy(&value, bytes.data(), sizeof(value));
    } else {
      bytes.copy(reinterpret_cast<char*>(&value), bytes.size());
    }
    return value;
  }

  // Packed as storage/args.h says. The caller may add to them.
  std::string& args() { return args_; }

  // Adds the fields of the record's blob as arguments. `schema` is an array of abi::SchemaField.
  void ExpandBlob(std::string_view schema);

 private:
  abi::Kind kind_{};
  size_t words_ = 0;
  uint32_t name_id_ = 0;
  std::string_view payload_;
  std::string_view inline_name_;
  std::string_view blob_;
  std::string args_;
};

}  // namespace tracer::daemon

#endif  // DAEMON_INGEST_LONG_RECORD_H_
