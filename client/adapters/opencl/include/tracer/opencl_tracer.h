/* Lets a shared library of yours follow every OpenCL command, on any vendor's runtime.
 * Define `tracer_opencl_plugin`, and put the library's path in TRACER_OPENCL_TRACERS. */
#ifndef TRACER_OPENCL_TRACER_H_
#define TRACER_OPENCL_TRACER_H_

#include <CL/cl.h>

#ifdef __cplusplus
extern "C" {
#endif

typedef struct tracer_opencl_tracer {
  const char* name;
  /* Called once, while OpenCL starts, so it must not call OpenCL. May be null. */
  void (*init)(void);
  /* Called for CL_QUEUED, CL_SUBMITTED, CL_RUNNING and CL_COMPLETE, once each and in that order,
   * or until a negative status ends the command. A user event gets only the status that is set.
   * It may run on any thread, for several events at once, and must not wait for a command. Its own
   * OpenCL calls are not traced, and profiling times are there for it to read at CL_COMPLETE. */
  void (*event_updated)(cl_event event, int status);
} tracer_opencl_tracer;

extern __attribute__((visibility("default"))) const tracer_opencl_tracer tracer_opencl_plugin;

#ifdef __cplusplus
}
#endif

#endif /* TRACER_OPENCL_TRACER_H_ */
