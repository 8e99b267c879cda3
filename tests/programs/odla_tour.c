/* Plays the scene that its argument names. */
#include <tracer/odla.h>
#include <tracer/tracer.h>

#include "expect.h"

static char keys[2];
#define FIRST ((odla_device)&keys[0])
#define SECOND ((odla_device)&keys[1])

static void refusals(void) {
  odla_device_trace trace = NULL;
  EXPECT(odla_CreateDeviceTrace(NULL), ODLA_INVALID_PARAM);
  EXPECT(odla_StartDeviceProfiler(NULL), ODLA_INVALID_PARAM);
  EXPECT(odla_StopDeviceProfiler(FIRST), ODLA_INVALID_PARAM);
  EXPECT(odla_RetrieveDeviceTrace(FIRST, &trace), ODLA_INVALID_PARAM);
  EXPECT(odla_ReleaseDeviceTrace((odla_device_trace)keys), ODLA_INVALID_PARAM);
  EXPECT(odla_CreateDeviceTrace(&trace), 0);
  EXPECT(odla_SetDeviceTraceItem(trace, (odla_device_trace_item)keys), ODLA_INVALID_PARAM);
  EXPECT(odla_SetDeviceTraceItem(trace, TRACER_ODLA_FORMAT, "gif"), ODLA_INVALID_PARAM);
  EXPECT(odla_SetDeviceTraceItem(trace, TRACER_ODLA_SIZE_LIMIT, (size_t)1), ODLA_INVALID_PARAM);
  EXPECT(odla_SetDeviceTraceItem(trace, TRACER_ODLA_OUTPUT_PATH, "no/such/x.trace"), 0);
  EXPECT(odla_StartDeviceProfiler(FIRST), 0);
  EXPECT(odla_StartDeviceProfiler(FIRST), ODLA_INVALID_PARAM);
  EXPECT(odla_RetrieveDeviceTrace(FIRST, &trace), ODLA_INVALID_PARAM);
  TRACER_INSTANT("a", "x");
  EXPECT(odla_StopDeviceProfiler(FIRST), 0);
  EXPECT(odla_RetrieveDeviceTrace(FIRST, &trace), ODLA_FILE_NOT_EXIST);
  EXPECT(odla_ReleaseDeviceTrace(trace), 0);
  EXPECT(odla_ReleaseDeviceTrace(trace), ODLA_INVALID_PARAM);
  EXPECT(odla_SetDeviceTraceItem(trace, TRACER_ODLA_FORMAT, "trace"), ODLA_INVALID_PARAM);
}

/* Writes the first device's trace to standard output, and the second's to two files. */
static void overlap(void) {
  odla_device_trace first = NULL;
  odla_device_trace second = NULL;
  odla_CreateDeviceTrace(&second);
  odla_SetDeviceTraceItem(second, TRACER_ODLA_DEVICE, SECOND);
  odla_SetDeviceTraceItem(second, TRACER_ODLA_CATEGORIES, "b, c");
  odla_SetDeviceTraceItem(second, TRACER_ODLA_OUTPUT_PATH, "second.trace");
  TRACER_INSTANT("b", "before");
  EXPECT(odla_AsyncStartDeviceProfiler(FIRST), 0);
  EXPECT(odla_AsyncStopDeviceProfiler(FIRST), 0);
  EXPECT(odla_StartDeviceProfiler(FIRST), 0);
  TRACER_INSTANT("b", "first only");
  EXPECT(odla_StartDeviceProfiler(SECOND), 0);
  TRACER_INSTANT("a", "of a");
  TRACER_INSTANT("b", "both");
  EXPECT(odla_AsyncStopDeviceProfiler(FIRST), 0);
  TRACER_INSTANT("b", "second only");
  EXPECT(odla_StopDeviceProfiler(SECOND), 0);
  EXPECT(odla_RetrieveDeviceTrace(SECOND, &second), 0);
  odla_SetDeviceTraceItem(second, TRACER_ODLA_OUTPUT_PATH, "second.data");
  EXPECT(odla_SetDeviceTraceItem(second, TRACER_ODLA_FORMAT, "PFTrace"), 0);
  EXPECT(odla_RetrieveDeviceTrace(SECOND, &second), 0);
  EXPECT(odla_RetrieveDeviceTrace(FIRST, &first), 0);
  const void* data = NULL;
  size_t size = 0;
  EXPECT(tracer_odla_read(first, &data, &size), 0);
  fwrite(data, 1, size, stdout);
}

int main(int argc, char** argv) {
  SCENE(refusals);
  SCENE(overlap);
  return 0;
}
