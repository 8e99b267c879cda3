/* Emits one event, through whichever library it is built with, to time the start of a process. */
#if defined(WITH_LTTNG)
#define LTTNG_UST_TRACEPOINT_CREATE_PROBES
#define LTTNG_UST_TRACEPOINT_DEFINE
#include "bench/lttng_provider.h"
#define EMIT() lttng_ust_tracepoint(bench, begin)
#elif defined(WITH_TRACER)
#include <tracer/tracer.h>
#define EMIT() TRACER_INSTANT("bench", "once")
#else
#define EMIT()
#endif

int main(void) { EMIT(); }
