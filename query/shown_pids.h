// Pids for viewers, which take one pid for one process.
#ifndef QUERY_SHOWN_PIDS_H_
#define QUERY_SHOWN_PIDS_H_

#include <set>

#include "base/status.h"
#include "storage/block.h"

namespace tracer::query {

class ShownPids {
 public:
  struct Shown {
    int32_t pid;
    std::string label;  // what the name and the pid do not say
  };

  // Another host, an exec or a resumed session may bring a pid again.
  Shown Add(const storage::Process& process) {
    if (taken_.empty()) first_host_ = process.host;
    const bool is_first = taken_.insert(process.pid).second && process.pid > 0;
    std::string label = is_first ? "" : absl::StrCat(" pid ", process.pid);
    if (process.host != first_host_) absl::StrAppend(&label, " on ", process.host);
    if (process.rank >= 0) absl::StrAppend(&label, " rank ", process.rank);
    if (!process.job.empty()) absl::StrAppend(&label, " job ", process.job);
    return {is_first ? process.pid : Spare(), label.erase(0, 1)};
  }

  // Above any real pid or tid.
  int32_t Spare() { return spare_++; }

 private:
  std::set<int32_t> taken_;
  std::string first_host_;
  int32_t spare_ = 1 << 23;
};

}  // namespace tracer::query

#endif  // QUERY_SHOWN_PIDS_H_
