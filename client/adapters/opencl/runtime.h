// What lies below the layer.
#ifndef CLIENT_ADAPTERS_OPENCL_RUNTIME_H_
#define CLIENT_ADAPTERS_OPENCL_RUNTIME_H_

#include <CL/cl_layer.h>

#include <cstring>
#include <string>

#include "tracer/tracer.h"

namespace tracer::opencl {

// Both are set once, by clInitLayer().
inline cl_icd_dispatch next;
inline tracer_category category;

// Answers a clGet*Info call with these bytes.
inline cl_int Answer(const void* bytes, size_t size, size_t room, void* value, size_t* size_out) {
  if (value != nullptr && room < size) return CL_INVALID_VALUE;
  if (value != nullptr && size != 0) memcpy(value, bytes, size);
  if (size_out != nullptr) *size_out = size;
  return CL_SUCCESS;
}

// Makes a clGet*Info call whose answer is text. Empty on failure.
std::string InfoText(auto get_info, auto object, cl_uint what) {
  char usual[256];
  if (get_info(object, what, sizeof(usual), usual, nullptr) == CL_SUCCESS) return usual;
  size_t size = 0;
  get_info(object, what, 0, nullptr, &size);
  std::string text(size, '\0');
  get_info(object, what, size, text.data(), nullptr);
  return text.substr(0, text.find('\0'));
}

}  // namespace tracer::opencl

#endif  // CLIENT_ADAPTERS_OPENCL_RUNTIME_H_
