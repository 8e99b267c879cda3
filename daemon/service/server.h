// Serves the gRPC API. Handlers only translate: sessions are changed on the loop's thread, and
// reads run on gRPC's threads over files that were opened there.
#ifndef DAEMON_SERVICE_SERVER_H_
#define DAEMON_SERVICE_SERVER_H_

#include <memory>

#include "daemon/service/readers.h"
#include "daemon/session/sessions.h"
#include "tracer/v1/tracer.pb.h"

namespace tracer::daemon {

// What the API works on. It must outlive the server.
struct Served {
  EventLoop& loop;
  Sessions& sessions;
  Producers& producers;
  Snapshots& snapshots;
  Readers& readers;
  Worker& syncer;
  v1::DaemonStatus identity;  // the fields that never change
};

// Made and destroyed on the loop's thread.
class Server {
 public:
  // Serves whoever can connect to the listening `socket`.
  static std::unique_ptr<Server> Start(Fd socket, const Served& served);

  // Cancels the calls under way, running the loop until they have ended.
  virtual ~Server() = default;
};

}  // namespace tracer::daemon

#endif  // DAEMON_SERVICE_SERVER_H_
