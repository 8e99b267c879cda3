/* What ODLA's profiler leaves to its implementation: the items, and a way to read a trace. */
#ifndef TRACER_ODLA_H_
#define TRACER_ODLA_H_

#include <ODLA/odla_profiler.h>
#include <stddef.h>

/* Each item's value has the type shown. Text is copied, and null unsets it. */

/* const char*: retrieving also writes this file, replacing any that is there. */
#define TRACER_ODLA_OUTPUT_PATH ((odla_device_trace_item)1)
/* const char*: a file's ending without its dot, such as "pftrace". By default the path's, or
 * "trace". */
#define TRACER_ODLA_FORMAT ((odla_device_trace_item)2)

/* A start takes the next two from the trace on which one of them was last set, among those that are
 * for its device or for any. */

/* const char*: only these categories, with commas. Retrieving applies it too. */
#define TRACER_ODLA_CATEGORIES ((odla_device_trace_item)3)
/* size_t: bytes on the daemon's disk, from 256 KiB, past which the oldest go. Default: 64 MiB. */
#define TRACER_ODLA_SIZE_LIMIT ((odla_device_trace_item)4)
/* odla_device: the only device that the trace is for. */
#define TRACER_ODLA_DEVICE ((odla_device_trace_item)5)

#ifdef __cplusplus
extern "C" {
#endif

/* The bytes of the file, valid until the trace is retrieved into again or released. */
odla_status tracer_odla_read(odla_device_trace device_trace, const void** data, size_t* size);

/* Why this thread's last failed call failed. */
const char* tracer_odla_error(void);

#ifdef __cplusplus
}
#endif

#endif /* TRACER_ODLA_H_ */
