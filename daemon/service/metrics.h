// Serves counts to Prometheus, over HTTP. They hold no name from any program.
#ifndef DAEMON_SERVICE_METRICS_H_
#define DAEMON_SERVICE_METRICS_H_

#include <memory>
#include <string>

#include "daemon/service/server.h"

namespace prometheus {
class Collectable;
class Exposer;
}  // namespace prometheus

namespace tracer::daemon {

// Made and destroyed on the loop's thread, for which each request waits. `served` must outlive it.
class Metrics {
 public:
  // `address` is HOST:PORT.
  static absl::StatusOr<std::unique_ptr<Metrics>> Start(const std::string& address,
                                                        const Served& served);
  // Runs the loop until the requests under way have ended.
  ~Metrics();

 private:
  Metrics(const std::string& address, const Served& served);

  EventLoop& loop_;
  std::shared_ptr<prometheus::Collectable> counts_;
  std::unique_ptr<prometheus::Exposer> exposer_;
};

}  // namespace tracer::daemon

#endif  // DAEMON_SERVICE_METRICS_H_
