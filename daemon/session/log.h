// The daemon's log: a line on standard error for each thing that an operator should know.
#ifndef DAEMON_SESSION_LOG_H_
#define DAEMON_SESSION_LOG_H_

#include <syslog.h>

#include <string>

namespace tracer::daemon {

// Lines that are less urgent are left out. Set it before there are threads.
inline int least_logged_priority = LOG_INFO;

// `priority` is syslog's. The journal gets that, and a terminal the program's name. Thread-safe.
void Log(int priority, const std::string& text);

}  // namespace tracer::daemon

#endif  // DAEMON_SESSION_LOG_H_
