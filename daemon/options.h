// tracerd's settings, from its command line and its config file.
#ifndef DAEMON_OPTIONS_H_
#define DAEMON_OPTIONS_H_

#include <optional>
#include <string>

#include "daemon/session/producers.h"
#include "daemon/session/start_options.h"

namespace tracer::daemon {

struct Options {
  std::string runtime_dir;
  mode_t runtime_dir_mode = 0755;
  std::string data_dir;
  std::optional<gid_t> group;
  abi::Clock clock = abi::Clock::kUnset;
  UserLimits user_limits;
  int64_t stall_ns = 30'000'000'000;
  std::string metrics_address;         // HOST:PORT, or empty for none
  std::vector<StartOptions> sessions;  // always on
  // A socket from `tracectl run`: we write to it when ready, and end when it closes.
  int lifeline_fd = -1;
};

// Exits after printing the help, the version, the result of --check or an error.
Options ParseOptions(int argc, char** argv);

}  // namespace tracer::daemon

#endif  // DAEMON_OPTIONS_H_
