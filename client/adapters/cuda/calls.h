// CUDA's runtime and driver calls, as spans and launches.
#ifndef CLIENT_ADAPTERS_CUDA_CALLS_H_
#define CLIENT_ADAPTERS_CUDA_CALLS_H_

#include <cupti.h>

namespace tracer::cuda {

// CUPTI calls this on entry to each, and on exit.
void OnCall(void* data, CUpti_CallbackDomain domain, CUpti_CallbackId id, const void* details);

}  // namespace tracer::cuda

#endif  // CLIENT_ADAPTERS_CUDA_CALLS_H_
