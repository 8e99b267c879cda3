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

#elif defined(WITH_OMNITRACE)

#include "omnitrace/user.h"
#define BEGIN() omnitrace_user_push_region("span")
#define BEGIN_NAMED(high, low) omnitrace_user_push_region("span " #high #low)
#define END() omnitrace_user_pop_region("span")

#elif defined(WITH_ATRACE)

#include "atrace_pub.h"
inline const TraHandle handle = AtraceCreate(TRACER_TYPE_SCHEDULE, "bench");
inline constexpr char kRecord[] = "stream 31 task 1047 kernel matmul_fp16 blocks 1024 state queued";
static_assert(sizeof(kRecord) == 64);
#define BEGIN() AtraceSubmit(handle, kRecord, sizeof(kRecord))
#define BEGIN_NAMED(high, low) BEGIN()
#define END() BEGIN()

#else

#include "tracer/tracer.h"
#define BEGIN() TRACER_BEGIN("bench", "span")
#define BEGIN_NAMED(high, low) TRACER_BEGIN("bench", "span " #high #low)
#define END() TRACER_END("bench")

#endif

#endif  // BENCH_PROBES_H_
