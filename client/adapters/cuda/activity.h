// CUPTI's activity buffers, as device events. Thread-safe.
#ifndef CLIENT_ADAPTERS_CUDA_ACTIVITY_H_
#define CLIENT_ADAPTERS_CUDA_ACTIVITY_H_

#include <cupti.h>

#include "tracer/tracer.h"

namespace tracer::cuda {

// Set once, when the adapter is loaded.
inline tracer_category category;

// Requires CUPTI's subscription.
CUptiResult StartActivity();
// With `force`, work that has not finished is handed over too, without its times.
void FlushActivity(bool force);
void StopActivity();

}  // namespace tracer::cuda

#endif  // CLIENT_ADAPTERS_CUDA_ACTIVITY_H_
