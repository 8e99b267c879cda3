// A client's ring, mapped. The client may change any byte at any time, so all that is read from
// it is copied first and then checked.
#ifndef DAEMON_INGEST_RING_H_
#define DAEMON_INGEST_RING_H_

#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "base/status.h"
#include "client/abi/ring.h"
#include "storage/block.h"

namespace tracer::daemon {

// Not thread-safe.
class Ring {
 public:
  // Fails, with the reason for `status`, unless `fd` is a sealed ring of a version that we read.
  static absl::StatusOr<std::unique_ptr<Ring>> Map(int fd);

  Ring(const Ring&) = delete;
  ~Ring();

  const abi::RingView& view() const { return view_; }
  uint64_t id() const { return id_; }
  uint64_t bytes() const { return view_.chunk_count * abi::kChunkBytes; }

  bool has_exit_mark() const { return abi::Load(view_.header().exited) != 0; }

  // Sets the fields that the process chooses itself. Returns false if they are as last time.
  bool ReadLabels(storage::Process& process);

  // Nothing if the id or the entry is out of range.
  std::optional<storage::Name> Name(uint32_t id) const;

  uint32_t category_count() const;
  std::string Category(uint32_t index) const;

  // By category: the records dropped since the ring was made, and those of them already stored.
  std::vector<uint64_t> Drops() const;
  std::vector<uint64_t> SettledDrops() const;
  void SettleDrops(const std::vector<uint64_t>& drops);

  // When it returns, each category's gate follows `policy`, as will those of new categories.
  void SetPolicy(const abi::Policy& policy);

 private:
  explicit Ring(abi::RingView view) : view_(view), id_(abi::Load(view.header().ring_id)) {}

  std::optional<std::string> Text(uint32_t id, size_t most_bytes, uint32_t& category) const;

  abi::RingView view_;
  uint64_t id_;
  std::optional<uint32_t> labels_version_;
};

// A label that need not end in a zero byte.
template <size_t kSize>
std::string CopyLabel(const char (&label)[kSize]) {
  std::string copy(label, kSize);
  copy.resize(std::min(copy.find('\0'), kSize));
  return copy;
}

}  // namespace tracer::daemon

#endif  // DAEMON_INGEST_RING_H_
