// Finds a daemon and hands it the ring. Nothing here waits for a reply.
#ifndef CLIENT_CONNECTION_H_
#define CLIENT_CONNECTION_H_

#include "client/process.h"

namespace tracer::client {

// Returns the process with a ring of its own, made and offered at the first call and again after
// a fork. Returns null if there is no memory for one.
Process* ReadyProcess();

// At most twice a second: joins a daemon that has started or restarted, and frees the lanes of
// threads that have ended. Cheap otherwise.
void PollIfDue(Process& process);

// Joins a daemon now if need be, and returns a second connection to it, or -1.
int ConnectAgain(Process& process);

// Asks the daemon to look at the ring now. Requires the lock.
void Nudge(Process& process);

}  // namespace tracer::client

#endif  // CLIENT_CONNECTION_H_
