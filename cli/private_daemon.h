// A tracerd that serves one `tracectl run`.
#ifndef CLI_PRIVATE_DAEMON_H_
#define CLI_PRIVATE_DAEMON_H_

#include <sys/types.h>

#include <string>

#include "base/files.h"

namespace tracer::cli {

// It runs in a session of its own, so that it outlives a kill of the job's process group, and
// stores what is left in the rings when this process goes.
class PrivateDaemon {
 public:
  PrivateDaemon() = default;
  PrivateDaemon(const PrivateDaemon&) = delete;
  ~PrivateDaemon() { Stop().IgnoreError(); }

  // Returns once it listens.
  absl::Status Start(const std::string& data_dir);

  // Returns once it has stored everything and ended.
  absl::Status Stop();

  const std::string& runtime_dir() const { return runtime_dir_; }

 private:
  std::string runtime_dir_;
  Fd lifeline_;
  pid_t pid_ = 0;
};

}  // namespace tracer::cli

#endif  // CLI_PRIVATE_DAEMON_H_
