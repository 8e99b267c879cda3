// Tells clients which categories the running sessions want.
#ifndef DAEMON_SESSION_POLICY_H_
#define DAEMON_SESSION_POLICY_H_

#include <span>
#include <string>

#include "base/status.h"
#include "client/abi/policy.h"
#include "daemon/session/session.h"

namespace tracer::daemon {

// Records whatever any of them takes, and everything if that needs too many exceptions.
abi::Policy PolicyFor(std::span<Session* const> sessions);

absl::Status PublishNotice(const std::string& runtime_dir, const abi::Notice& notice);

}  // namespace tracer::daemon

#endif  // DAEMON_SESSION_POLICY_H_
