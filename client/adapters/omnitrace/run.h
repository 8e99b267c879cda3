// The one run of a process, from init to finalize, and its file. Thread-safe.
#ifndef CLIENT_ADAPTERS_OMNITRACE_RUN_H_
#define CLIENT_ADAPTERS_OMNITRACE_RUN_H_

#include <atomic>

#include "client/adapters/omnitrace/settings.h"
#include "tracer/tracer.h"

namespace tracer::omnitrace {

enum class Phase { kNew, kActive, kOver };
inline std::atomic<Phase> phase = Phase::kNew;

// Set before the phase is kActive.
inline tracer_category category;
inline uint64_t keeps_one_push_in = 1;

// Only the first call acts.
void Init(Era era);
void UseMpi();
void Finalize();

}  // namespace tracer::omnitrace

#endif  // CLIENT_ADAPTERS_OMNITRACE_RUN_H_
