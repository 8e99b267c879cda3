// Between the API's messages and the daemon's own types.
#ifndef DAEMON_SERVICE_MESSAGES_H_
#define DAEMON_SERVICE_MESSAGES_H_

#include <string>
#include <vector>

#include "daemon/session/sessions.h"
#include "tracer/v1/tracer.pb.h"

namespace tracer::daemon {

inline std::string NameOrDefault(const std::string& name) {
  return name.empty() ? "default" : name;
}

absl::StatusOr<StartOptions> FromMessage(const v1::StartSessionRequest& request);

v1::Session Describe(Session& session, const Producers& producers, const Snapshots& snapshots);
v1::Snapshot Describe(const Snapshots::Entry& snapshot);

void AddClients(std::vector<ClientStatus> clients, v1::DaemonStatus& status);

}  // namespace tracer::daemon

#endif  // DAEMON_SERVICE_MESSAGES_H_
