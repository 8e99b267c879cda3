// Launches that were stored after their device events.
#ifndef QUERY_LATE_LAUNCHES_H_
#define QUERY_LATE_LAUNCHES_H_

#include <memory>
#include <string>
#include <tuple>

#include "absl/container/flat_hash_map.h"
#include "query/reading.h"

namespace tracer::query {

class LateLaunches {
 public:
  // Reads the links that can reach the window.
  absl::Status Load(Reading& reading);

  // Gives the loaded block's device events the launches that they lack, adding to its tables.
  void Patch(Cursor& cursor) const;

 private:
  struct Entry {
    storage::Launch launch;
    std::shared_ptr<const storage::Block::Head> head;
  };

  storage::Selection selection_;
  // By stream, runtime and id.
  absl::flat_hash_map<std::tuple<uint64_t, std::string, uint64_t>, Entry> launches_;
};

}  // namespace tracer::query

#endif  // QUERY_LATE_LAUNCHES_H_
