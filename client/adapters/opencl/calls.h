// Which calls are traced, and what each enqueue call asks of the device.
#ifndef CLIENT_ADAPTERS_OPENCL_CALLS_H_
#define CLIENT_ADAPTERS_OPENCL_CALLS_H_

#include "client/adapters/opencl/runtime.h"

namespace tracer::opencl {

// Wraps every function that `table` holds, so call it last.
void HookCalls(cl_icd_dispatch& table);

// Wraps the functions that a program gets by name.
void HookExtensions(cl_icd_dispatch& table);

}  // namespace tracer::opencl

#endif  // CLIENT_ADAPTERS_OPENCL_CALLS_H_
