// tracerd's config file: its own long flags without the dashes, one to a line, and then a section
// for each session that is always on, with the flags of `tracectl start`.
#ifndef DAEMON_CONFIG_FILE_H_
#define DAEMON_CONFIG_FILE_H_

#include <string>
#include <vector>

#include "daemon/session/start_options.h"

namespace CLI {
class App;
}

namespace tracer::daemon {

// Gives the lines before the first section to `settings`, and returns the sessions. An error
// starts with PATH:LINE.
absl::StatusOr<std::vector<StartOptions>> ReadConfigFile(const std::string& path,
                                                         CLI::App& settings);

}  // namespace tracer::daemon

#endif  // DAEMON_CONFIG_FILE_H_
