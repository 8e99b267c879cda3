/* A tracer of your own for the OpenCL layer. It prints each change of a command's status.
 *
 *   cc -shared -fPIC opencl_tracer.c $(pkg-config --cflags tracer) -lOpenCL -o statuses.so
 *   TRACER_OPENCL_TRACERS=collector,./statuses.so tracectl run -- clpeak --kernel-latency */
#ifndef CL_TARGET_OPENCL_VERSION
#define CL_TARGET_OPENCL_VERSION 300
#endif
#include <stdio.h>
#include <tracer/opencl_tracer.h>

static void event_updated(cl_event event, int status) {
  cl_ulong start = 0;
  cl_ulong end = 0;
  if (status == CL_COMPLETE) {
    clGetEventProfilingInfo(event, CL_PROFILING_COMMAND_START, sizeof(start), &start, NULL);
    clGetEventProfilingInfo(event, CL_PROFILING_COMMAND_END, sizeof(end), &end, NULL);
  }
  printf("event %p status %d ran %lu ns\n", (void*)event, status, (unsigned long)(end - start));
}

const tracer_opencl_tracer tracer_opencl_plugin = {"statuses", NULL, event_updated};
