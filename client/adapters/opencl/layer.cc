// The OpenCL layer's entry points, and the table of the calls that it traces.
#include <algorithm>

#include "client/adapters/opencl/wrappers.h"

namespace tracer::opencl {
namespace {

cl_icd_dispatch table;

template <size_t kIndex>
auto Argument(auto... arguments) {
  return std::get<kIndex>(std::tuple(arguments...));
}

Work Kernel(cl_kernel kernel) {
  return {InfoText(next.clGetKernelInfo, kernel, CL_KERNEL_FUNCTION_NAME), TRACER_WORK_KERNEL};
}

Work Copy(const char* name, size_t bytes) { return {name, TRACER_WORK_COPY, bytes}; }
Work Copy(const char* name, const size_t* region) {
  return Copy(name, region[0] * region[1] * region[2]);
}

#define CALL(function)                                    \
  Wrapper<& cl_icd_dispatch::function>::name = #function; \
  table.function = Wrapper<&cl_icd_dispatch::function>::Call

// In `work`, ARGUMENT(n) is the call's nth argument, from 0.
#define ARGUMENT(index) Argument<index>(arguments...)
#define ENQUEUE(function, work)                                                             \
  Wrapper<& cl_icd_dispatch::function>::name = #function;                                   \
  Wrapper<& cl_icd_dispatch::function>::describe = []([[maybe_unused]] auto... arguments) { \
    return work;                                                                            \
  };                                                                                        \
  table.function = Wrapper<&cl_icd_dispatch::function>::Enqueue

void HookCalls() {
  CALL(clBuildProgram);
  CALL(clCompileProgram);
  CALL(clFinish);
  CALL(clFlush);
  CALL(clWaitForEvents);
  ENQUEUE(clEnqueueNDRangeKernel, Kernel(ARGUMENT(1)));
  ENQUEUE(clEnqueueTask, Kernel(ARGUMENT(1)));
  ENQUEUE(clEnqueueReadBuffer, Copy("read_buffer", ARGUMENT(4)));
  ENQUEUE(clEnqueueWriteBuffer, Copy("write_buffer", ARGUMENT(4)));
  ENQUEUE(clEnqueueCopyBuffer, Copy("copy_buffer", ARGUMENT(5)));
  ENQUEUE(clEnqueueReadBufferRect, Copy("read_buffer_rect", ARGUMENT(5)));
  ENQUEUE(clEnqueueWriteBufferRect, Copy("write_buffer_rect", ARGUMENT(5)));
  ENQUEUE(clEnqueueCopyBufferRect, Copy("copy_buffer_rect", ARGUMENT(5)));
  ENQUEUE(clEnqueueMapBuffer, Copy("map_buffer", ARGUMENT(5)));
  ENQUEUE(clEnqueueUnmapMemObject, Copy("unmap_mem_object", size_t{0}));
  ENQUEUE(clEnqueueFillBuffer, (Work{"fill_buffer", TRACER_WORK_FILL, ARGUMENT(5)}));
}

}  // namespace
}  // namespace tracer::opencl

cl_int clGetLayerInfo(cl_layer_info param_name, size_t param_value_size, void* param_value,
                      size_t* param_value_size_ret) {
  const auto answer = [&](const auto& value) {
    return tracer::opencl::Answer(&value, sizeof(value), param_value_size, param_value,
                                  param_value_size_ret);
  };
  if (param_name == CL_LAYER_API_VERSION)
    return answer(cl_layer_api_version{CL_LAYER_API_VERSION_100});
  return param_name == CL_LAYER_NAME ? answer("tracer") : CL_INVALID_VALUE;
}

cl_int clInitLayer(cl_uint num_entries, const cl_icd_dispatch* target_dispatch,
                   cl_uint* num_entries_ret, const cl_icd_dispatch** layer_dispatch_ret) {
  namespace opencl = tracer::opencl;
  // Listed twice, the layer would call itself for ever.
  if (target_dispatch == nullptr || num_entries_ret == nullptr || layer_dispatch_ret == nullptr ||
      opencl::next.clFinish != nullptr) {
    return CL_INVALID_VALUE;
  }
  *num_entries_ret = std::min<cl_uint>(num_entries, sizeof(cl_icd_dispatch) / sizeof(void*));
  memcpy(&opencl::next, target_dispatch, *num_entries_ret * sizeof(void*));
  opencl::category = tracer_category_register("opencl");
  opencl::HookQueues(opencl::table);
  opencl::HookCalls();
  *layer_dispatch_ret = &opencl::table;
  return CL_SUCCESS;
}
