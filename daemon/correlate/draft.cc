#include "daemon/correlate/draft.h"

namespace tracer::daemon {

uint32_t Draft::Category(const std::string& category) {
  return categories_.try_emplace(category, categories_.size()).first->second;
}

uint32_t Draft::Name(const storage::Name& name) {
  const uint32_t category = Category(name.category);
  const auto [entry, is_new] = names_.try_emplace({category, name.name}, names_.size());
  if (is_new) {
    block.head.names.push_back(name);
    name_categories_.push_back(category);
    name_bytes_ += name.category.size() + name.name.size();
  }
  return entry->second;
}

uint32_t Draft::Path(uint32_t parent, uint32_t name) {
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
