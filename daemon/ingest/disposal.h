// Closing a descriptor that a client sent, or a socket that still holds some, can take as long as
// the client likes: a socket may linger, and a file may be on the client's own FUSE file system.
#ifndef DAEMON_INGEST_DISPOSAL_H_
#define DAEMON_INGEST_DISPOSAL_H_

#include <memory>
#include <vector>

#include "base/files.h"

namespace tracer::daemon {

// Closes them on a thread of their own, which cuts lingering short, and then lets go of `token`.
void CloseElsewhere(std::vector<Fd> fds, std::shared_ptr<void> token);

}  // namespace tracer::daemon

#endif  // DAEMON_INGEST_DISPOSAL_H_
