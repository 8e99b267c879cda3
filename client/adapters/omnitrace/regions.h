// Each thread's stack of regions. Thread-safe.
#ifndef CLIENT_ADAPTERS_OMNITRACE_REGIONS_H_
#define CLIENT_ADAPTERS_OMNITRACE_REGIONS_H_

#include "client/adapters/omnitrace/run.h"
#include "omnitrace/user.h"

namespace tracer::omnitrace {

// An instrumenter's push, which the gates and the sample rate may skip.
void PushInjected(Era era, const char* name);

// These give 0, as their interface's callbacks do.
int Push(Era era, const char* name, const omnitrace_annotation_t* annotations = nullptr,
         size_t count = 0);
int Pop(const omnitrace_annotation_t* annotations = nullptr, size_t count = 0);
int Progress(Era era, const char* name, const omnitrace_annotation_t* annotations = nullptr,
             size_t count = 0);
int GateProcess(bool open);
int GateThread(bool open);

}  // namespace tracer::omnitrace

#endif  // CLIENT_ADAPTERS_OMNITRACE_REGIONS_H_
