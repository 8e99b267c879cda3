// Prints everything that the OpenCL layer could give itself away by.
#define CL_TARGET_OPENCL_VERSION 300
#define CL_USE_DEPRECATED_OPENCL_1_2_APIS
#include <CL/cl.h>

#include <cstdio>

namespace {

void Probe(cl_context context, cl_command_queue queue) {
  cl_command_queue_properties flags = 0;
  cl_queue_properties list[8] = {};
  size_t list_size = 0;
  clGetCommandQueueInfo(queue, CL_QUEUE_PROPERTIES, sizeof(flags), &flags, nullptr);
  clGetCommandQueueInfo(queue, CL_QUEUE_PROPERTIES_ARRAY, sizeof(list), list, &list_size);
  printf("flags %lu, list of %zu: %lu %lu\n", flags, list_size, list[0], list[1]);

  cl_mem buffer = clCreateBuffer(context, CL_MEM_READ_WRITE, 64, nullptr, nullptr);
  const int pattern = 7;
  cl_event event = nullptr;
  clEnqueueFillBuffer(queue, buffer, &pattern, sizeof(pattern), 0, 32, 0, nullptr, &event);
  clEnqueueCopyBuffer(queue, buffer, buffer, 0, 32, 32, 0, nullptr, nullptr);
  printf("out of range: %d\n",
         clEnqueueCopyBuffer(queue, buffer, buffer, 0, 64, 64, 0, nullptr, nullptr));
  void* mapped =
      clEnqueueMapBuffer(queue, buffer, CL_TRUE, CL_MAP_READ, 0, 64, 0, nullptr, nullptr, nullptr);
  printf("value: %d\n", static_cast<int*>(mapped)[15]);
  clEnqueueUnmapMemObject(queue, buffer, mapped, 0, nullptr, nullptr);
  clFinish(queue);
  cl_ulong ns = 0;
  printf("profiling: %d\n",
         clGetEventProfilingInfo(event, CL_PROFILING_COMMAND_END, sizeof(ns), &ns, nullptr));
}

}  // namespace

int main() {
  cl_platform_id platform = nullptr;
  cl_device_id device = nullptr;
  clGetPlatformIDs(1, &platform, nullptr);
  if (clGetDeviceIDs(platform, CL_DEVICE_TYPE_ALL, 1, &device, nullptr) != CL_SUCCESS) return 1;
  cl_context context = clCreateContext(nullptr, 1, &device, nullptr, nullptr, nullptr);
  const cl_queue_properties none[] = {CL_QUEUE_PROPERTIES, 0, 0};
  Probe(context, clCreateCommandQueue(context, device, 0, nullptr));
  Probe(context, clCreateCommandQueue(context, device, CL_QUEUE_PROFILING_ENABLE, nullptr));
  Probe(context, clCreateCommandQueueWithProperties(context, device, nullptr, nullptr));
  Probe(context, clCreateCommandQueueWithProperties(context, device, none, nullptr));
  return 0;
}
