#include "client/adapters/omnitrace/regions.h"

#include <bitset>
#include <cstring>

namespace tracer::omnitrace {
namespace {

constexpr size_t kMostAnnotations = 32;

// Small and plain: it lies in static TLS, and is used until the thread's very end.
struct Stack {
  uint64_t depth;
  uint64_t injected;
  bool gated;
  std::bitset<1024> skipped;  // by depth. Deeper pushes are never skipped
};
[[gnu::tls_model("initial-exec")]] constinit thread_local Stack stack{};
std::atomic<bool> process_gated = false;

bool IsActive(Era era) {
  if (phase.load(std::memory_order_acquire) == Phase::kNew) [[unlikely]]
    Init(era);
  return phase.load(std::memory_order_acquire) == Phase::kActive;
}

template <typename Number>
Number Read(const void* value) {
  Number number{};
  memcpy(&number, value, sizeof(number));
  return number;
}

tracer_arg ArgOf(const omnitrace_annotation_t& annotation) {
  const auto& [name, type, value] = annotation;
  switch (name == nullptr || value == nullptr ? uintptr_t{OMNITRACE_VALUE_NONE} : type) {
    case OMNITRACE_VALUE_CSTR:
      return TRACER_STRING(name, static_cast<const char*>(value));
    case OMNITRACE_VALUE_VOID_P:
      return TRACER_POINTER(name, value);
    case OMNITRACE_VALUE_SIZE_T:
    case OMNITRACE_VALUE_UINT64:
      return TRACER_UINT(name, Read<uint64_t>(value));
    case OMNITRACE_VALUE_UINT32:
      return TRACER_UINT(name, Read<uint32_t>(value));
    case OMNITRACE_VALUE_UINT16:
      return TRACER_UINT(name, Read<uint16_t>(value));
    case OMNITRACE_VALUE_INT64:
      return TRACER_INT(name, Read<int64_t>(value));
    case OMNITRACE_VALUE_INT32:
      return TRACER_INT(name, Read<int32_t>(value));
    case OMNITRACE_VALUE_INT16:
      return TRACER_INT(name, Read<int16_t>(value));
    case OMNITRACE_VALUE_FLOAT64:
      return TRACER_DOUBLE(name, Read<double>(value));
    case OMNITRACE_VALUE_FLOAT32:
      return TRACER_DOUBLE(name, Read<float>(value));
    default:
      return {};
  }
}

struct Args {
  Args(const omnitrace_annotation_t* annotations, size_t wanted) {
    for (; annotations != nullptr && count < wanted && count < kMostAnnotations; ++count)
      list[count] = ArgOf(annotations[count]);
  }

  tracer_arg list[kMostAnnotations];
  size_t count = 0;
};

}  // namespace

void PushInjected(Era era, const char* name) {
  if (!IsActive(era)) return;
  const bool skips = stack.gated || process_gated.load(std::memory_order_relaxed) ||
                     (keeps_one_push_in != 1 && stack.injected++ % keeps_one_push_in != 0);
  if (skips && stack.depth < stack.skipped.size()) [[unlikely]] {
    stack.skipped[stack.depth++] = true;
    return;
  }
  ++stack.depth;
  tracer_begin(category, name, nullptr, 0);
}

int Push(Era era, const char* name, const omnitrace_annotation_t* annotations, size_t count) {
  if (!IsActive(era)) return 0;
  const Args args(annotations, count);
  ++stack.depth;
  tracer_begin(category, name, args.list, args.count);
  return 0;
}

int Pop(const omnitrace_annotation_t* annotations, size_t count) {
  if (stack.depth == 0 || phase.load(std::memory_order_acquire) != Phase::kActive) return 0;
  if (--stack.depth < stack.skipped.size() && stack.skipped[stack.depth]) [[unlikely]] {
    stack.skipped[stack.depth] = false;
    return 0;
  }
  const Args args(annotations, count);
  tracer_end(category, args.list, args.count);
  return 0;
}

int Progress(Era era, const char* name, const omnitrace_annotation_t* annotations, size_t count) {
  if (!IsActive(era)) return 0;
  const Args args(annotations, count);
  tracer_instant(category, name, args.list, args.count);
  return 0;
}

int GateProcess(bool open) {
  process_gated = !open;
  return 0;
}

int GateThread(bool open) {
  stack.gated = !open;
  return 0;
}

}  // namespace tracer::omnitrace
