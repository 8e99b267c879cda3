// Functions that bypass the dispatch table. Command buffers are a provisional extension, so only
// those of its calls whose signatures have never changed are wrapped.
#include <mutex>
#include <string_view>

#include "client/adapters/opencl/calls.h"
#include "client/adapters/opencl/wrappers.h"

namespace tracer::opencl {
namespace {

// Each platform has functions of its own, and so needs wrappers of its own.
constexpr size_t kMostPlatforms = 4;

template <typename Function, size_t kSlot = 0>
void* Wrap(const char* name, void* address) {
  if constexpr (kSlot == kMostPlatforms) {
    return address;
  } else {
    using Tag = std::integral_constant<int, kSlot>;
    using Wrapped = Wrapper<Tag, Function>;
    auto function = reinterpret_cast<Function>(address);
    if (Wrapped::inner == nullptr) WrapCall<Tag>(function, name);
    if (reinterpret_cast<void*>(Wrapped::inner) != address)
      return Wrap<Function, kSlot + 1>(name, address);
    if constexpr (std::is_same_v<Function, clEnqueueCommandBufferKHR_fn>) {
      if (Wrapped::describe == nullptr) {
        Wrapped::describe = [](auto...) { return Work{"command_buffer_khr", TRACER_WORK_KERNEL}; };
      }
      return reinterpret_cast<void*>(Wrapped::Enqueue);
    } else {
      return reinterpret_cast<void*>(Wrapped::Call);
    }
  }
}

void* AddressFor(cl_platform_id platform, const char* name) {
  void* address = next.clGetExtensionFunctionAddressForPlatform(platform, name);
  if (address == nullptr) return address;
  static std::mutex mutex;
  const std::lock_guard lock(mutex);
#define WRAP(function) \
  if (std::string_view(name) == #function) return Wrap<function##_fn>(#function, address)
  WRAP(clCreateCommandBufferKHR);
  WRAP(clFinalizeCommandBufferKHR);
  WRAP(clEnqueueCommandBufferKHR);
  return address;
}

}  // namespace

void HookExtensions(cl_icd_dispatch& table) {
  table.clGetExtensionFunctionAddressForPlatform = AddressFor;
}

}  // namespace tracer::opencl
