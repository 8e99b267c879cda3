// The live handles. Thread-safe.
#ifndef CLIENT_ADAPTERS_ATRACE_HANDLES_H_
#define CLIENT_ADAPTERS_ATRACE_HANDLES_H_

#include "client/adapters/atrace/history.h"

namespace tracer::atrace {

// Nothing unless the handle is live.
std::optional<History> CopyHistory(TraHandle handle);
bool IsLive(TraHandle handle);

}  // namespace tracer::atrace

#endif  // CLIENT_ADAPTERS_ATRACE_HANDLES_H_
