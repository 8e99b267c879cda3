// Which categories and processes to record or to read. Each list is an OR, an empty list allows
// everything, and all the lists must agree.
#ifndef STORAGE_SELECTION_H_
#define STORAGE_SELECTION_H_

#include <fnmatch.h>

#include <algorithm>
#include <string>
#include <string_view>
#include <vector>

#include "storage/block.h"

namespace tracer::storage {

struct Selection {
  std::vector<std::string> categories;
  std::vector<std::string> excluded_categories;
  std::vector<int32_t> pids;
  std::vector<std::string> process_globs;
  std::vector<uint32_t> uids;
  std::vector<std::string> jobs;
  std::vector<int64_t> ranks;

  bool Takes(std::string_view category) const {
    return Allows(categories, category) &&
           std::ranges::find(excluded_categories, category) == excluded_categories.end();
  }

  bool Takes(const Process& process) const {
    return Allows(pids, process.pid) && Allows(uids, process.uid) && Allows(jobs, process.job) &&
           Allows(ranks, process.rank) && MatchesAny(process_globs, process.name);
  }

  bool TakesAllCategories() const { return categories.empty() && excluded_categories.empty(); }
  bool TakesAllProcesses() const {
    return pids.empty() && process_globs.empty() && uids.empty() && jobs.empty() && ranks.empty();
  }

  template <typename T>
  static bool Allows(const std::vector<T>& list, const auto& value) {
    return list.empty() || std::ranges::find(list, value) != list.end();
  }

  // A name that holds glob characters, such as "sum<float[4]>", also matches itself.
  static bool MatchesAny(const std::vector<std::string>& globs, const std::string& name) {
    return globs.empty() || std::ranges::any_of(globs, [&name](const std::string& glob) {
             return glob == name || fnmatch(glob.c_str(), name.c_str(), 0) == 0;
           });
  }

  bool operator==(const Selection&) const = default;
  void Fields(auto& io) {
    io(categories, excluded_categories, pids, process_globs, uids, jobs, ranks);
  }
};

}  // namespace tracer::storage

#endif  // STORAGE_SELECTION_H_
