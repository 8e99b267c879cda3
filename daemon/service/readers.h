// Bounds the disk space that reads can keep from being freed.
#ifndef DAEMON_SERVICE_READERS_H_
#define DAEMON_SERVICE_READERS_H_

#include <memory>
#include <vector>

#include "daemon/session/session.h"
#include "storage/source_files.h"

namespace tracer::daemon {

// Lives on the loop's thread.
class Readers {
 public:
  explicit Readers(int64_t stall_ns) : stall_ns_(stall_ns) {}

  // The session's segments as they are now. The read lasts until the result is destroyed.
  absl::StatusOr<std::shared_ptr<storage::SourceFiles>> Open(Session& session);

  // Takes evicted segments away from reads that have stalled.
  void Poll();

 private:
  struct Reader {
    std::weak_ptr<storage::SourceFiles> files;
    uint64_t progress;
    int64_t progress_ns;
  };

  int64_t stall_ns_;
  std::vector<Reader> readers_;
};

}  // namespace tracer::daemon

#endif  // DAEMON_SERVICE_READERS_H_
