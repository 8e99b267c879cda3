// A client's socket closes when it dies, when it execs, and when it closes its descriptors.
#ifndef DAEMON_INGEST_EXEC_PROBE_H_
#define DAEMON_INGEST_EXEC_PROBE_H_

#include <sys/types.h>

#include <atomic>
#include <memory>

namespace tracer::daemon {

enum class Fate {
  kUnknown,  // it has died, or still has its ring, or has not been looked at yet
  kLivesOn,  // it is alive, and we may not see its mappings
  kExeced,
};

// Looks on another thread, since /proc waits for an exec to end, and the client decides when.
// That thread keeps `token` until it is done.
std::shared_ptr<const std::atomic<Fate>> ProbeForExec(pid_t pid, std::shared_ptr<void> token);

// False for 0, which is what the kernel gives for a process outside our namespace.
bool IsGone(pid_t pid);

}  // namespace tracer::daemon

#endif  // DAEMON_INGEST_EXEC_PROBE_H_
