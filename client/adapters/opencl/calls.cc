#include "client/adapters/opencl/calls.h"

#include "client/adapters/opencl/wrappers.h"

namespace tracer::opencl {
namespace {

Work Kernel(const char* type, cl_kernel kernel, cl_uint dimensions = 0,
            const size_t* global = nullptr, const size_t* local = nullptr) {
  Work work{type, TRACER_WORK_KERNEL, 0, kernel};
  for (size_t i = 0; i < dimensions && i < work.global.size(); ++i) {
    if (global != nullptr) work.global[i] = global[i];
    if (local != nullptr) work.local[i] = local[i];
  }
  return work;
}

Work Transfer(const char* type, size_t bytes, cl_mem memory = nullptr, const void* host = nullptr) {
  return {type, TRACER_WORK_COPY, bytes, memory, nullptr, host};
}
Work Copy(const char* type, size_t bytes, cl_mem from, cl_mem to) {
  return {type, TRACER_WORK_COPY, bytes, from, to};
}
Work Fill(const char* type, size_t bytes, cl_mem memory = nullptr) {
  return {type, TRACER_WORK_FILL, bytes, memory};
}
Work Other(const char* type) { return {type, TRACER_WORK_OTHER}; }

size_t Volume(const size_t* region) { return region[0] * region[1] * region[2]; }

size_t Pixels(cl_mem image, const size_t* region) {
  size_t bytes = 0;
  next.clGetImageInfo(image, CL_IMAGE_ELEMENT_SIZE, sizeof(bytes), &bytes, nullptr);
  return bytes * Volume(region);
}

}  // namespace

#define TAG(function) std::integral_constant<size_t, offsetof(cl_icd_dispatch, function)>
#define CALL(function) WrapCall<TAG(function)>(table.function, #function)

// In `work`, A(n) is the call's nth argument, from 0.
#define A(index) Argument<index>(arguments...)
#define LAUNCH(function, work) \
  MakeLaunch<TAG(function)>(table.function, []([[maybe_unused]] auto... arguments) { return work; })

void HookCalls(cl_icd_dispatch& table) {
#include "client/adapters/opencl/calls.inc"

  LAUNCH(clEnqueueNDRangeKernel, Kernel("ndrange_kernel", A(1), A(2), A(4), A(5)));
  LAUNCH(clEnqueueTask, Kernel("task_kernel", A(1)));
  LAUNCH(clEnqueueNativeKernel, Kernel("native_kernel", nullptr));
  LAUNCH(clEnqueueReadBuffer, Transfer("read_buffer", A(4), A(1), A(5)));
  LAUNCH(clEnqueueWriteBuffer, Transfer("write_buffer", A(4), A(1), A(5)));
  LAUNCH(clEnqueueCopyBuffer, Copy("copy_buffer", A(5), A(1), A(2)));
  LAUNCH(clEnqueueReadBufferRect, Transfer("read_buffer_rect", Volume(A(5)), A(1), A(10)));
  LAUNCH(clEnqueueWriteBufferRect, Transfer("write_buffer_rect", Volume(A(5)), A(1), A(10)));
  LAUNCH(clEnqueueCopyBufferRect, Copy("copy_buffer_rect", Volume(A(5)), A(1), A(2)));
  LAUNCH(clEnqueueFillBuffer, Fill("fill_buffer", A(5), A(1)));
  LAUNCH(clEnqueueMapBuffer, Transfer("map_buffer", A(5), A(1)));
  LAUNCH(clEnqueueReadImage, Transfer("read_image", Pixels(A(1), A(4)), A(1), A(7)));
  LAUNCH(clEnqueueWriteImage, Transfer("write_image", Pixels(A(1), A(4)), A(1), A(7)));
  LAUNCH(clEnqueueCopyImage, Copy("copy_image", Pixels(A(1), A(5)), A(1), A(2)));
  LAUNCH(clEnqueueCopyImageToBuffer, Copy("copy_image_to_buffer", Pixels(A(1), A(4)), A(1), A(2)));
  LAUNCH(clEnqueueCopyBufferToImage, Copy("copy_buffer_to_image", Pixels(A(2), A(5)), A(1), A(2)));
  LAUNCH(clEnqueueFillImage, Fill("fill_image", Pixels(A(1), A(4)), A(1)));
  LAUNCH(clEnqueueMapImage, Transfer("map_image", Pixels(A(1), A(5)), A(1)));
  LAUNCH(clEnqueueUnmapMemObject, Transfer("unmap_mem_object", 0, A(1)));
  LAUNCH(clEnqueueMigrateMemObjects, Transfer("migrate_mem_objects", 0));
  LAUNCH(clEnqueueSVMMemcpy, Transfer("svm_memcpy", A(4)));
  LAUNCH(clEnqueueSVMMemFill, Fill("svm_memfill", A(4)));
  LAUNCH(clEnqueueSVMMap, Transfer("svm_map", A(4)));
  LAUNCH(clEnqueueSVMUnmap, Transfer("svm_unmap", 0));
  LAUNCH(clEnqueueSVMMigrateMem, Transfer("svm_migrate_mem", 0));
  LAUNCH(clEnqueueSVMFree, Other("svm_free"));
  LAUNCH(clEnqueueMarker, Other("marker"));
  LAUNCH(clEnqueueMarkerWithWaitList, Other("marker"));
  LAUNCH(clEnqueueBarrierWithWaitList, Other("barrier"));
  LAUNCH(clEnqueueAcquireGLObjects, Other("acquire_gl_objects"));
  LAUNCH(clEnqueueReleaseGLObjects, Other("release_gl_objects"));
  LAUNCH(clEnqueueAcquireEGLObjectsKHR, Other("acquire_egl_objects"));
  LAUNCH(clEnqueueReleaseEGLObjectsKHR, Other("release_egl_objects"));
}

}  // namespace tracer::opencl
