// The tables of the block being made: its names and its tree of span paths.
#ifndef DAEMON_CORRELATE_DRAFT_H_
#define DAEMON_CORRELATE_DRAFT_H_

#include <string>
#include <vector>

#include "absl/container/flat_hash_map.h"
#include "absl/container/flat_hash_set.h"
#include "storage/block.h"

namespace tracer::daemon {

// Not thread-safe.
class Draft {
 public:
  storage::Block block{};

  Draft() = default;
  Draft(const Draft&) = delete;

  uint32_t Name(const storage::Name& name) { return Name(Category(name.category), name.name); }
  uint32_t Name(uint32_t category, std::string_view text);

  // Equal for equal text, within this draft.
  uint32_t Category(const std::string& category);
  uint32_t CategoryOf(uint32_t name) const { return name_categories_[name]; }

  uint32_t Path(uint32_t parent, uint32_t name) {
    uint32_t& last = last_paths_[name];
    return last != 0 && block.head.paths[last - 1].parent == parent ? last
                                                                    : last = FindPath(parent, name);
  }
  uint32_t CategoryOfPath(uint32_t path) const {
    return CategoryOf(block.head.paths[path - 1].name);
  }

  size_t name_bytes() const { return name_bytes_; }

 private:
  // Stands for one of the block's names. The hash is kept, so that growing reads no text.
  struct NameKey {
    uint32_t hash;
    uint32_t name;

    template <typename H>
    friend H AbslHashValue(H state, NameKey key) {
      return H::combine(std::move(state), key.hash);
    }
  };
  struct SameName {
    const Draft* draft;
    bool operator()(NameKey a, NameKey b) const;
  };

  uint32_t FindPath(uint32_t parent, uint32_t name);

  absl::flat_hash_map<std::string, uint32_t> categories_;
  std::vector<std::string> category_names_;
  absl::flat_hash_set<NameKey, absl::Hash<NameKey>, SameName> names_{0, {}, SameName{this}};
  std::vector<uint32_t> name_categories_;
  std::vector<uint32_t> last_paths_;  // by name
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
