// The OpenCL layer's entry points.
#include <algorithm>

#include "client/adapters/opencl/calls.h"
#include "client/adapters/opencl/events.h"
#include "client/adapters/opencl/tracers.h"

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
  opencl::InitTracers();
  static cl_icd_dispatch table = opencl::next;
  opencl::HookQueues(table);
  opencl::HookEvents(table);
  opencl::HookExtensions(table);
  opencl::HookCalls(table);
  *layer_dispatch_ret = &table;
  return CL_SUCCESS;
}
