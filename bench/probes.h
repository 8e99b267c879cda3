// The same trace points, through each interface.
#ifndef BENCH_PROBES_H_
#define BENCH_PROBES_H_

#ifdef WITH_LTTNG

#define LTTNG_UST_TRACEPOINT_CREATE_PROBES
#define LTTNG_UST_TRACEPOINT_DEFINE
#include "bench/lttng_provider.h"
#define BEGIN() lttng_ust_tracepoint(bench, begin)
#define BEGIN_NAMED(high, low) lttng_ust_tracepoint(bench, named, (high)*8 + (low))
#define END() lttng_ust_tracepoint(bench, end)

#elif defined(WITH_NVTX)

#include <nvtx3/nvToolsExt.h>
#define BEGIN() nvtxRangePushA("span")
#define BEGIN_NAMED(high, low) nvtxRangePushA("span " #high #low)
#define END() nvtxRangePop()

#else

#include "tracer/tracer.h"
#define BEGIN() TRACER_BEGIN("bench", "span")
#define BEGIN_NAMED(high, low) TRACER_BEGIN("bench", "span " #high #low)
#define END() TRACER_END("bench")

#endif

#endif  // BENCH_PROBES_H_
