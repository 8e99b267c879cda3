// Launches empty kernels, and prints what that took as JSON.
#define CL_TARGET_OPENCL_VERSION 300
#include <CL/cl.h>

#include "bench/timing.h"

int main() {
  cl_platform_id platform = nullptr;
  cl_device_id device = nullptr;
  clGetPlatformIDs(1, &platform, nullptr);
  if (clGetDeviceIDs(platform, CL_DEVICE_TYPE_ALL, 1, &device, nullptr) != CL_SUCCESS) return 1;
  cl_context context = clCreateContext(nullptr, 1, &device, nullptr, nullptr, nullptr);
  cl_command_queue queue = clCreateCommandQueueWithProperties(context, device, nullptr, nullptr);
  const char* source = "kernel void empty() {}";
  cl_program program = clCreateProgramWithSource(context, 1, &source, nullptr, nullptr);
  clBuildProgram(program, 1, &device, nullptr, nullptr, nullptr);
  cl_kernel kernel = clCreateKernel(program, "empty", nullptr);
  const auto round = [&] {
    const size_t one = 1;
    for (int i = 0; i < 100; ++i)
      clEnqueueNDRangeKernel(queue, kernel, 1, nullptr, &one, nullptr, 0, nullptr, nullptr);
    clFinish(queue);
  };
  round();
  tracer::bench::TimeRounds(0.2, 100, round);
  return 0;
}
