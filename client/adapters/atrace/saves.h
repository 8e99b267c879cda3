// Writes histories into Atrace's directories, and deletes the oldest of those. Thread-safe.
#ifndef CLIENT_ADAPTERS_ATRACE_SAVES_H_
#define CLIENT_ADAPTERS_ATRACE_SAVES_H_

#include "client/adapters/atrace/history.h"

namespace tracer::atrace {

// Reads the environment. Call it when the library is loaded, and again in the child of a fork.
void StartSaves();

// Into one new directory. A failure is printed. Those from a parent process are left out.
TraStatus Save(const std::vector<History>& histories, bool at_exit = false);

// Saves on a thread, in order. If many are waiting, waits for room.
void SaveLater(std::vector<History> histories);
void WaitForSaves();

}  // namespace tracer::atrace

#endif  // CLIENT_ADAPTERS_ATRACE_SAVES_H_
