// What the adapters for device runtimes record alike.
#ifndef CLIENT_ADAPTERS_COMMON_CALLS_H_
#define CLIENT_ADAPTERS_COMMON_CALLS_H_

#include <array>
#include <cstdint>

#include "tracer/tracer.h"

namespace tracer::adapters {

inline void EndCall(tracer_category runtime, int64_t result) {
  const tracer_arg arg = TRACER_INT("result", result);
  tracer_end(runtime, &arg, 1);
}

// The arguments of a device event. Zeros are left out.
class Sizes {
 public:
  Sizes& Add(const char* key, uint64_t value) {
    if (value != 0) args_[count_++] = TRACER_UINT(key, value);
    return *this;
  }

  void AttachTo(tracer_completion& completion) const {
    completion.args = args_.data();
    completion.arg_count = count_;
  }

 private:
  std::array<tracer_arg, 10> args_;
  size_t count_ = 0;
};

// Marks the calls that an adapter makes for itself, so that it does not trace them.
class OwnCalls {
 public:
  OwnCalls() { ++depth_; }
  OwnCalls(const OwnCalls&) = delete;
  ~OwnCalls() { --depth_; }

  static bool UnderWay() { return depth_ != 0; }

 private:
  [[gnu::tls_model("initial-exec")]] static inline thread_local int depth_ = 0;
};

}  // namespace tracer::adapters

#endif  // CLIENT_ADAPTERS_COMMON_CALLS_H_
