// A ring that a test writes word by word, with times of its own choosing. It follows
// docs/ring-layout.md and shares no code with the client.
#ifndef TESTS_SUPPORT_HANDMADE_RING_H_
#define TESTS_SUPPORT_HANDMADE_RING_H_

#include <map>
#include <string>
#include <vector>

#include "base/files.h"
#include "client/abi/records.h"
#include "client/abi/ring.h"

namespace tracer::testing {

template <typename T>
std::string BytesOf(const T& object) {
  return {reinterpret_cast<const char*>(&object), sizeof(object)};
}

class HandmadeRing {
 public:
  using Args = std::vector<std::pair<std::string, int64_t>>;

  explicit HandmadeRing(uint32_t chunk_count = 256);
  HandmadeRing(const HandmadeRing&) = delete;
  ~HandmadeRing();

  int fd() const { return fd_.get(); }
  const abi::RingView& view() const { return view_; }

  uint32_t Category(const std::string& category);
  uint32_t Name(const std::string& category, const std::string& name);

  // Each thread has the lane of its own number.
  void Short(int32_t tid, uint64_t tick, uint8_t kind, uint32_t name);
  void Long(int32_t tid, uint64_t tick, abi::Kind kind, uint32_t name,
            const std::string& payload = "", const Args& args = {});

 private:
  struct Lane {
    uint64_t* chunk;
    uint64_t sequence;
    uint64_t tick;
  };

  uint32_t AddEntry(uint32_t category, const std::string& text);
  void Append(int32_t tid, uint64_t tick, const std::string& record);

  Fd fd_;
  abi::RingView view_;
  std::map<std::string, uint32_t> categories_;
  std::map<std::pair<uint32_t, std::string>, uint32_t> names_;
  uint32_t next_name_ = 1;
  std::map<int32_t, Lane> lanes_;
};

}  // namespace tracer::testing

#endif  // TESTS_SUPPORT_HANDMADE_RING_H_
