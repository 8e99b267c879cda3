// The daemon's two sockets: those that systemd passed, or else its own.
#ifndef DAEMON_ENDPOINTS_H_
#define DAEMON_ENDPOINTS_H_

#include <string>
#include <vector>

#include "daemon/ingest/descriptor_store.h"
#include "daemon/options.h"

namespace tracer::daemon {

struct Endpoints {
  // Call it while the runtime directory is claimed.
  static absl::StatusOr<Endpoints> Open(const Options& options);

  Fd clients;
  Fd control;
  DescriptorStore store;
  // What to remove on exit. Under systemd, clients go on using the directory meanwhile.
  std::vector<const char*> own_files;
  std::string problem;  // if a setting could not be followed
};

}  // namespace tracer::daemon

#endif  // DAEMON_ENDPOINTS_H_
