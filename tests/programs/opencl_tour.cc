// Usage: opencl_tour SCENARIO. The corners of OpenCL.
#define CL_TARGET_OPENCL_VERSION 300
#include <CL/cl_ext.h>

#include <cstdio>
#include <cstdlib>
#include <functional>
#include <map>
#include <string>
#include <thread>
#include <vector>

namespace {

cl_platform_id platform;

void Check(cl_int result, int line = __builtin_LINE()) {
  if (result == CL_SUCCESS) return;
  fprintf(stderr, "line %d: error %d\n", line, result);
  exit(1);
}

struct Station {
  explicit Station(cl_device_id device, cl_queue_properties flags = 0) {
    const char* source = "kernel void work(int n) { for (volatile int i = 0; i < n; ++i) {} }";
    const cl_queue_properties properties[] = {CL_QUEUE_PROPERTIES, flags, 0};
    context = clCreateContext(nullptr, 1, &device, nullptr, nullptr, nullptr);
    queue = clCreateCommandQueueWithProperties(context, device, properties, nullptr);
    cl_program program = clCreateProgramWithSource(context, 1, &source, nullptr, nullptr);
    Check(clBuildProgram(program, 0, nullptr, nullptr, nullptr, nullptr));
    kernel = clCreateKernel(program, "work", nullptr);
    SetLength(1);
  }

  void SetLength(int length) const { Check(clSetKernelArg(kernel, 0, sizeof(length), &length)); }

  cl_event Run(const std::vector<cl_event>& after = {}) const {
    const size_t global[] = {8, 4};
    const size_t local[] = {2, 1};
    cl_event event = nullptr;
    Check(clEnqueueNDRangeKernel(queue, kernel, 2, nullptr, global, local, after.size(),
                                 after.empty() ? nullptr : after.data(), &event));
    return event;
  }

  cl_context context;
  cl_command_queue queue;
  cl_kernel kernel;
};

void Dependencies(cl_device_id device) {
  const Station station(device, CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE);
  cl_event gate = clCreateUserEvent(station.context, nullptr);
  cl_event held = station.Run({gate});
  cl_event free = station.Run();
  station.Run({held, free});
  Check(clWaitForEvents(1, &free));
  Check(clSetUserEventStatus(gate, CL_COMPLETE));
  Check(clFinish(station.queue));
}

void Failure(cl_device_id device) {
  const Station station(device);
  cl_event gate = clCreateUserEvent(station.context, nullptr);
  station.Run({gate});
  Check(clSetUserEventStatus(gate, -5));
}

void Memory(cl_device_id device) {
  const Station station(device);
  const cl_image_format format{CL_RGBA, CL_UNSIGNED_INT8};
  const cl_image_desc shape{CL_MEM_OBJECT_IMAGE2D, 4, 4};
  cl_mem image =
      clCreateImage(station.context, CL_MEM_READ_WRITE, &format, &shape, nullptr, nullptr);
  cl_mem buffer = clCreateBuffer(station.context, CL_MEM_READ_WRITE, 64, nullptr, nullptr);
  const size_t origin[3] = {};
  const size_t region[] = {4, 2, 1};
  char bytes[64] = {};
  Check(clEnqueueFillImage(station.queue, image, bytes, origin, region, 0, nullptr, nullptr));
  Check(clEnqueueWriteImage(station.queue, image, CL_TRUE, origin, region, 0, 0, bytes, 0, nullptr,
                            nullptr));
  Check(clEnqueueCopyImageToBuffer(station.queue, image, buffer, origin, region, 0, 0, nullptr,
                                   nullptr));
  void* shared = clSVMAlloc(station.context, CL_MEM_READ_WRITE, 64, 0);
  Check(clEnqueueSVMMemFill(station.queue, shared, bytes, 4, 48, 0, nullptr, nullptr));
  Check(clEnqueueSVMMemcpy(station.queue, CL_TRUE, bytes, shared, 16, 0, nullptr, nullptr));
  Check(clFinish(station.queue));
  clSVMFree(station.context, shared);
}

void CommandBuffer(cl_device_id device) {
#define FIND(name) \
  reinterpret_cast<name##_fn>(clGetExtensionFunctionAddressForPlatform(platform, #name))
  const Station station(device);
  cl_command_buffer_khr buffer =
      FIND(clCreateCommandBufferKHR)(1, &station.queue, nullptr, nullptr);
  const size_t global = 8;
  Check(FIND(clCommandNDRangeKernelKHR)(buffer, nullptr, nullptr, station.kernel, 1, nullptr,
                                        &global, nullptr, 0, nullptr, nullptr, nullptr));
  Check(FIND(clFinalizeCommandBufferKHR)(buffer));
  for (int i = 0; i < 2; ++i) {
    Check(FIND(clEnqueueCommandBufferKHR)(0, nullptr, buffer, 0, nullptr, nullptr));
    Check(clFinish(station.queue));
  }
}

void OnThreads(const std::vector<cl_device_id>& devices) {
  const std::vector<Station> stations(devices.begin(), devices.end());
  std::vector<std::jthread> threads;
  threads.reserve(stations.size());
  for (const Station& station : stations) {
    threads.emplace_back([&station] {
      for (int i = 0; i < 500; ++i) Check(clReleaseEvent(station.Run()));
      Check(clFinish(station.queue));
    });
  }
}

void SubDevices(cl_device_id device) {
  const cl_device_partition_property one_each[] = {CL_DEVICE_PARTITION_EQUALLY, 1, 0};
  std::vector<cl_device_id> parts(2);
  Check(clCreateSubDevices(device, one_each, parts.size(), parts.data(), nullptr));
  OnThreads(parts);
}

// Runs a kernel for each line of input.
void OnDemand(cl_device_id device) {
  const Station station(device);
  while (getchar() != EOF) {
    station.Run();
    Check(clFinish(station.queue));
    puts(".");
    fflush(stdout);
  }
}

void ExitInFlight(cl_device_id device) {
  const Station station(device);
  cl_event first = station.Run();
  Check(clWaitForEvents(1, &first));
  station.Run({clCreateUserEvent(station.context, nullptr)});
}

}  // namespace

int main(int /*argc*/, char** argv) {
  std::vector<cl_device_id> devices(2);
  Check(clGetPlatformIDs(1, &platform, nullptr));
  Check(clGetDeviceIDs(platform, CL_DEVICE_TYPE_ALL, devices.size(), devices.data(), nullptr));
  const std::map<std::string, std::function<void(cl_device_id)>> scenarios = {
      {"dependencies", Dependencies},
      {"failure", Failure},
      {"memory", Memory},
      {"command-buffer", CommandBuffer},
      {"devices", [&](cl_device_id) { OnThreads(devices); }},
      {"sub-devices", SubDevices},
      {"on-demand", OnDemand},
      {"in-flight", ExitInFlight}};
  scenarios.at(argv[1])(devices[0]);
  return 0;
}
