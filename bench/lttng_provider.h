// LTTng's events for the workload. LTTng includes this file several times.
#undef LTTNG_UST_TRACEPOINT_PROVIDER
#define LTTNG_UST_TRACEPOINT_PROVIDER bench
#undef LTTNG_UST_TRACEPOINT_INCLUDE
#define LTTNG_UST_TRACEPOINT_INCLUDE "bench/lttng_provider.h"

#if !defined(BENCH_LTTNG_PROVIDER_H_) || defined(LTTNG_UST_TRACEPOINT_HEADER_MULTI_READ)
#define BENCH_LTTNG_PROVIDER_H_

#include <lttng/tracepoint.h>

LTTNG_UST_TRACEPOINT_EVENT(bench, begin, LTTNG_UST_TP_ARGS(), LTTNG_UST_TP_FIELDS())
LTTNG_UST_TRACEPOINT_EVENT(bench, end, LTTNG_UST_TP_ARGS(), LTTNG_UST_TP_FIELDS())
LTTNG_UST_TRACEPOINT_EVENT(bench, named, LTTNG_UST_TP_ARGS(uint8_t, name),
                           LTTNG_UST_TP_FIELDS(lttng_ust_field_integer(uint8_t, name, name)))
LTTNG_UST_TRACEPOINT_EVENT(bench, number, LTTNG_UST_TP_ARGS(int64_t, n),
                           LTTNG_UST_TP_FIELDS(lttng_ust_field_integer(int64_t, n, n)))
LTTNG_UST_TRACEPOINT_EVENT(bench, text, LTTNG_UST_TP_ARGS(const char*, text),
                           LTTNG_UST_TP_FIELDS(lttng_ust_field_string(text, text)))

// clang-format off
LTTNG_UST_TRACEPOINT_EVENT(bench, four,
    LTTNG_UST_TP_ARGS(int64_t, step, uint64_t, bytes, double, loss, const void*, buffer),
    LTTNG_UST_TP_FIELDS(lttng_ust_field_integer(int64_t, step, step)
                        lttng_ust_field_integer(uint64_t, bytes, bytes)
                        lttng_ust_field_float(double, loss, loss)
                        lttng_ust_field_integer_hex(uintptr_t, buffer, (uintptr_t)buffer)))
LTTNG_UST_TRACEPOINT_EVENT(bench, launch,
    LTTNG_UST_TP_ARGS(const char*, name, uint64_t, id),
    LTTNG_UST_TP_FIELDS(lttng_ust_field_string(name, name)
                        lttng_ust_field_integer(uint64_t, id, id)))
LTTNG_UST_TRACEPOINT_EVENT(bench, completion,
    LTTNG_UST_TP_ARGS(const char*, name, uint64_t, id, uint32_t, queue, uint64_t, from, uint64_t, to),
    LTTNG_UST_TP_FIELDS(lttng_ust_field_string(name, name)
                        lttng_ust_field_integer(uint64_t, id, id)
                        lttng_ust_field_integer(uint32_t, queue, queue)
                        lttng_ust_field_integer(uint64_t, from, from)
                        lttng_ust_field_integer(uint64_t, to, to)))
// clang-format on

#endif

#include <lttng/tracepoint-event.h>
