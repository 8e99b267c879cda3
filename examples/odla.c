/* Profiles the second of three OpenCL fills into odla.trace. Link with -ltracer_odla -lOpenCL.
 *
 *   eval "$(tracectl env)" && ./odla && tracectl stats odla.trace */
#define CL_TARGET_OPENCL_VERSION 300
#include <CL/cl.h>
#include <stdio.h>
#include <stdlib.h>
#include <tracer/odla.h>

static void check(odla_status status) {
  if (status == ODLA_SUCCESS) return;
  fprintf(stderr, "odla: %s\n", tracer_odla_error());
  exit(1);
}

static void fill(cl_command_queue queue, cl_mem buffer, size_t bytes) {
  const char zero = 0;
  if (clEnqueueFillBuffer(queue, buffer, &zero, 1, 0, bytes, 0, NULL, NULL) != CL_SUCCESS ||
      clFinish(queue) != CL_SUCCESS)
    exit(1);
}

int main(void) {
  cl_platform_id platform = NULL;
  cl_device_id cl_device = NULL;
  clGetPlatformIDs(1, &platform, NULL);
  clGetDeviceIDs(platform, CL_DEVICE_TYPE_ALL, 1, &cl_device, NULL);
  cl_context context = clCreateContext(NULL, 1, &cl_device, NULL, NULL, NULL);
  cl_command_queue queue = clCreateCommandQueueWithProperties(context, cl_device, NULL, NULL);
  cl_mem buffer = clCreateBuffer(context, CL_MEM_READ_WRITE, 4096, NULL, NULL);
  odla_device device = (odla_device)cl_device; /* an ODLA backend would give its own */

  odla_device_trace trace = NULL;
  check(odla_CreateDeviceTrace(&trace));
  check(odla_SetDeviceTraceItem(trace, TRACER_ODLA_OUTPUT_PATH, "odla.trace"));
  fill(queue, buffer, 1000);
  check(odla_StartDeviceProfiler(device));
  fill(queue, buffer, 2000);
  check(odla_StopDeviceProfiler(device));
  fill(queue, buffer, 3000);
  check(odla_RetrieveDeviceTrace(device, &trace));
  check(odla_ReleaseDeviceTrace(trace));
  return 0;
}
