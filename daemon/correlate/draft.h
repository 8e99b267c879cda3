// The tables of the block being made: its names and its tree of span paths.
#ifndef DAEMON_CORRELATE_DRAFT_H_
#define DAEMON_CORRELATE_DRAFT_H_

#include <string>
#include <vector>

#include "absl/container/flat_hash_map.h"
#include "storage/block.h"

namespace tracer::daemon {

// Not thread-safe.
class Draft {
 public:
  storage::Block block{};

  uint32_t Name(const storage::Name& name);

  // Equal for equal text, within this draft.
  uint32_t Category(const std::string& category);
  uint32_t CategoryOf(uint32_t name) const { return name_categories_[name]; }

  uint32_t Path(uint32_t parent, uint32_t name);
  uint32_t CategoryOfPath(uint32_t path) const {
    return CategoryOf(block.head.paths[path - 1].name);
  }

  size_t name_bytes() const { return name_bytes_; }

 private:
  absl::flat_hash_map<std::string, uint32_t> categories_;
  absl::flat_hash_map<std::pair<uint32_t, std::string>, uint32_t> names_;
  std::vector<uint32_t> name_categories_;
  absl::flat_hash_map<std::pair<uint32_t, uint32_t>, uint32_t> paths_;
  size_t name_bytes_ = 0;
};

// Brings names and paths over from the previous block. Borrows both.
class Carrier {
 public:
  Carrier(const storage::Block::Head& from, Draft& to)
      : from_(from), to_(to), names_(from.names.size()), paths_(from.paths.size() + 1) {}

  // An index that is out of range gives an empty name, or the root.
  uint32_t Name(uint32_t name);
  uint32_t Path(uint32_t path);

 private:
  const storage::Block::Head& from_;
  Draft& to_;
  std::vector<uint32_t> names_;  // the new index + 1
  std::vector<uint32_t> paths_;
};

}  // namespace tracer::daemon

#endif  // DAEMON_CORRELATE_DRAFT_H_
