/* ODLA's profiler, as tracer serves it. Link with -ltracer_odla. Everything is thread-safe, and a
 * null, stale or unknown handle gives ODLA_INVALID_PARAM. <tracer/odla.h> has the items. */
#ifndef _ODLA_PROFILER_H_
#define _ODLA_PROFILER_H_

#if __has_include(<ODLA/odla_device.h>)
#include <ODLA/odla_common.h>
#include <ODLA/odla_device.h>
#else
/* Without ODLA itself, any pointer that is not null serves as a device. */
typedef struct _odla_device* odla_device;
typedef enum odla_status {
  ODLA_SUCCESS,
  ODLA_DL_ERROR,
  ODLA_FILE_NOT_EXIST,
  ODLA_INVALID_PARAM,
  ODLA_MEM_ERROR,
  ODLA_UNSUPPORTED_DATATYPE,
  ODLA_UNSUPPORTED_DEVICE_TYPE,
  ODLA_UNSUPPORTED_OP,
  ODLA_TIMEOUT,
  ODLA_INTERNAL_LOGIC_ERR,
  ODLA_RECOVERABLE_ERR,
  ODLA_PARTITION_RESET,
  ODLA_FULL_RESET,
  ODLA_UNRECOVERABLE_ERR,
  ODLA_FAILURE
} odla_status;
/* Does not compile if it differs from the original's. */
typedef char odla_layout_check_[sizeof(odla_status) == 4 && ODLA_FAILURE == 14 ? 1 : -1];
#endif

#ifdef __cplusplus
extern "C" {
#endif

typedef struct _odla_device_trace* odla_device_trace;
typedef struct _odla_device_trace_item* odla_device_trace_item;

odla_status odla_CreateDeviceTrace(odla_device_trace* device_trace);
/* One value follows the item. */
odla_status odla_SetDeviceTraceItem(odla_device_trace device_trace,
                                    odla_device_trace_item device_trace_item, ...);
odla_status odla_ReleaseDeviceTrace(odla_device_trace device_trace);

/* A start discards the device's previous profile. The blocking one returns once the process is
 * recording; the other's failure is given by the next call that waits. */
odla_status odla_StartDeviceProfiler(odla_device device);
odla_status odla_AsyncStartDeviceProfiler(odla_device device);

/* With either, the profile ends at the call. */
odla_status odla_StopDeviceProfiler(odla_device device);
odla_status odla_AsyncStopDeviceProfiler(odla_device device);

/* Gets a stopped profile. If `*device_trace` is a live trace, it is filled as its items say. Else
 * it is set to a new one, which the caller releases. */
odla_status odla_RetrieveDeviceTrace(odla_device device, odla_device_trace* device_trace);

#ifdef __cplusplus
}
#endif

#endif /* _ODLA_PROFILER_H_ */
