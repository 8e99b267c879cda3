// What goes back to a program that captures itself. Thread-safe.
#ifndef DAEMON_CAPTURE_REPLIES_H_
#define DAEMON_CAPTURE_REPLIES_H_

#include "query/answers.h"

namespace tracer::daemon {

// Never waits. A program that leaves its results unread loses the connection.
void SendResult(int socket, const absl::Status& status);

// Sends a file and its result, at the reader's pace, until the connection is shut down.
void SendTrace(int socket, storage::SessionInfo info, std::shared_ptr<storage::SourceFiles> files,
               const v1::SaveRequest& request);

}  // namespace tracer::daemon

#endif  // DAEMON_CAPTURE_REPLIES_H_
