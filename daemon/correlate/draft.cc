#include "daemon/correlate/draft.h"

namespace tracer::daemon {

uint32_t Draft::Category(const std::string& category) {
  const auto [entry, is_new] = categories_.try_emplace(category, categories_.size());
  if (is_new) category_names_.push_back(category);
  return entry->second;
}

bool Draft::SameName::operator()(NameKey a, NameKey b) const {
  return a.hash == b.hash && draft->block.head.names[a.name] == draft->block.head.names[b.name];
}

uint32_t Draft::Name(uint32_t category, std::string_view text) {
  std::vector<storage::Name>& names = block.head.names;
  const auto index = static_cast<uint32_t>(names.size());
  // Added on trial: `text` may lie in a ring, and change.
  const storage::Name& name =
      names.emplace_back(storage::Name{category_names_[category], std::string(text)});
  const auto [key, is_new] =
      names_.insert({static_cast<uint32_t>(absl::HashOf(category, name.name)), index});
  if (!is_new) {
    names.pop_back();
    return key->name;
  }
  name_categories_.push_back(category);
  last_paths_.push_back(0);
  name_bytes_ += name.category.size() + name.name.size();
  return index;
}

uint32_t Draft::FindPath(uint32_t parent, uint32_t name) {
  const auto [entry, is_new] = paths_.try_emplace({parent, name}, paths_.size() + 1);
  if (is_new) block.head.paths.push_back({parent, name});
  return entry->second;
}

uint32_t Carrier::Name(uint32_t name) {
  if (name >= names_.size()) return to_.Name({});
  if (names_[name] == 0) names_[name] = to_.Name(from_.names[name]) + 1;
  return names_[name] - 1;
}

uint32_t Carrier::Path(uint32_t path) {
  if (path == 0 || path >= paths_.size()) return 0;
  if (paths_[path] == 0) {
    const storage::PathNode& node = from_.paths[path - 1];
    paths_[path] = to_.Path(Path(node.parent), Name(node.name));
  }
  return paths_[path];
}

}  // namespace tracer::daemon
