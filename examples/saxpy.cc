// An OpenCL program with spans of its own. Under `tracectl run`, each kernel and transfer shows
// the spans that were open when it was enqueued:
//
//   tracectl run -o saxpy.trace -- ./saxpy && tracectl query saxpy.trace --kind device
#define CL_TARGET_OPENCL_VERSION 300
#include <CL/cl.h>

#include <cstdio>
#include <cstdlib>
#include <tracer/tracer.hpp>
#include <vector>

namespace {

const char* source =
    "kernel void saxpy(global float* y) { y[get_global_id(0)] = 2 * y[get_global_id(0)] + 1; }";

void Check(cl_int result) {
  if (result == CL_SUCCESS) return;
  fprintf(stderr, "saxpy: OpenCL error %d\n", result);
  exit(1);
}

}  // namespace

int main() {
  cl_platform_id platform = nullptr;
  cl_device_id device = nullptr;
  Check(clGetPlatformIDs(1, &platform, nullptr));
  Check(clGetDeviceIDs(platform, CL_DEVICE_TYPE_ALL, 1, &device, nullptr));
  cl_context context = clCreateContext(nullptr, 1, &device, nullptr, nullptr, nullptr);
  cl_command_queue queue = clCreateCommandQueueWithProperties(context, device, nullptr, nullptr);
  cl_program program = clCreateProgramWithSource(context, 1, &source, nullptr, nullptr);
  Check(clBuildProgram(program, 1, &device, nullptr, nullptr, nullptr));
  cl_kernel kernel = clCreateKernel(program, "saxpy", nullptr);

  std::vector<float> y(1024, 1);
  const size_t count = y.size();
  const size_t bytes = count * sizeof(float);
  cl_mem buffer = clCreateBuffer(context, CL_MEM_READ_WRITE, bytes, nullptr, nullptr);
  Check(clSetKernelArg(kernel, 0, sizeof(cl_mem), &buffer));

  TRACER_SCOPE("app", "solve");
  Check(clEnqueueWriteBuffer(queue, buffer, CL_FALSE, 0, bytes, y.data(), 0, nullptr, nullptr));
  for (int step = 0; step < 3; ++step) {
    TRACER_SCOPE("app", "step", TRACER_INT("number", step));
    Check(clEnqueueNDRangeKernel(queue, kernel, 1, nullptr, &count, nullptr, 0, nullptr, nullptr));
  }
  Check(clEnqueueReadBuffer(queue, buffer, CL_TRUE, 0, bytes, y.data(), 0, nullptr, nullptr));
  printf("%g\n", y.back());
  return 0;
}
