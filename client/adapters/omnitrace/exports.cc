// The exported functions, under each of their names.
#include <cstdlib>
#include <mutex>

#include "client/adapters/omnitrace/regions.h"
#include "rocprofiler-systems/user.h"

namespace tracer::omnitrace {
namespace {

using Annotations = omnitrace_annotation_t*;
using Callbacks = omnitrace_user_callbacks_t;

template <Era kEra>
class UserApi {
 public:
  static int Call(auto Callbacks::*member, auto... arguments) {
    const auto callback = __atomic_load_n(&(current_.*member), __ATOMIC_ACQUIRE);
    if (callback == nullptr) return OMNITRACE_USER_ERROR_NO_BINDING;
    return callback(arguments...) == 0 ? OMNITRACE_USER_SUCCESS : OMNITRACE_USER_ERROR_INTERNAL;
  }

  static int Configure(int mode, Callbacks wanted, Callbacks* previous) {
    if (mode < OMNITRACE_USER_UNION_CONFIG || mode > OMNITRACE_USER_INTERSECT_CONFIG)
      return OMNITRACE_USER_ERROR_INVALID_CATEGORY;
    const std::lock_guard lock(mutex_);
    if (previous != nullptr) *previous = current_;
    const auto merge = [&](auto... members) {
      const auto merge_one = [mode](auto& now, auto given) {
        if (mode == OMNITRACE_USER_UNION_CONFIG && given == nullptr) return;
        __atomic_store_n(&now,
                         mode == OMNITRACE_USER_INTERSECT_CONFIG && given != now ? nullptr : given,
                         __ATOMIC_RELEASE);
      };
      (merge_one(current_.*members, wanted.*members), ...);
    };
    merge(&Callbacks::start_trace, &Callbacks::stop_trace, &Callbacks::start_thread_trace,
          &Callbacks::stop_thread_trace, &Callbacks::push_region, &Callbacks::pop_region,
          &Callbacks::progress, &Callbacks::push_annotated_region, &Callbacks::pop_annotated_region,
          &Callbacks::annotated_progress);
    return OMNITRACE_USER_SUCCESS;
  }

 private:
  static inline std::mutex mutex_;
  static constinit inline Callbacks current_ = {
      [] { return GateProcess(true); },
      [] { return GateProcess(false); },
      [] { return GateThread(true); },
      [] { return GateThread(false); },
      [](const char* name) { return Push(kEra, name); },
      [](const char*) { return Pop(); },
      [](const char* name) { return Progress(kEra, name); },
      [](const char* name, Annotations list, size_t count) {
        return Push(kEra, name, list, count);
      },
      [](const char*, Annotations list, size_t count) { return Pop(list, count); },
      [](const char* name, Annotations list, size_t count) {
        return Progress(kEra, name, list, count);
      }};
};

const char* ErrorText(int error) {
  constexpr const char* kTexts[] = {"success", "no callback is bound", "bad value",
                                    "invalid category", "internal error"};
  return static_cast<size_t>(error) < std::size(kTexts) ? kTexts[error] : "unknown error";
}

void SetEnv(const char* name, const char* value) {
  if (name != nullptr && value != nullptr) setenv(name, value, 0);
}

void SetMpi(bool use, bool attached) {
  if (use && !attached) UseMpi();
}

}  // namespace
}  // namespace tracer::omnitrace

using namespace tracer::omnitrace;  // NOLINT(google-build-using-namespace): C functions are global

void omnitrace_trace_init(const char* /*mode*/, bool /*is_rewrite*/, const char* /*program*/) {
  Init(Era::kFirst);
}
void omnitrace_trace_finalize() { Finalize(); }
void omnitrace_trace_set_env(const char* name, const char* value) { SetEnv(name, value); }
void omnitrace_trace_set_mpi(bool use, bool attached) { SetMpi(use, attached); }

// `pushing_era` is that of a program whose first call is push_trace.
#define DEFINE(p, era, pushing_era)                                              \
  void p##_init(const char*, bool, const char*) { Init(era); }                   \
  void p##_init_library() { Init(era); }                                         \
  void p##_init_tooling() { Init(era); }                                         \
  void p##_finalize() { Finalize(); }                                            \
  void p##_set_env(const char* name, const char* value) { SetEnv(name, value); } \
  void p##_set_mpi(bool use, bool attached) { SetMpi(use, attached); }           \
  void p##_push_trace(const char* name) { PushInjected(pushing_era, name); }     \
  void p##_pop_trace(const char*) { Pop(); }                                     \
  int p##_push_region(const char* name) { return Push(era, name); }              \
  int p##_pop_region(const char*) { return Pop(); }                              \
  void p##_progress(const char* name) { Progress(era, name); }                   \
  GATE(p, era, start_trace)                                                      \
  GATE(p, era, stop_trace)                                                       \
  GATE(p, era, start_thread_trace)                                               \
  GATE(p, era, stop_thread_trace)                                                \
  NAMED(p, era, push_region)                                                     \
  NAMED(p, era, pop_region)                                                      \
  NAMED(p, era, progress)                                                        \
  ANNOTATED(p, era, push_annotated_region)                                       \
  ANNOTATED(p, era, pop_annotated_region)                                        \
  ANNOTATED(p, era, annotated_progress)                                          \
  int p##_user_configure(int mode, Callbacks wanted, Callbacks* previous) {      \
    return UserApi<era>::Configure(mode, wanted, previous);                      \
  }                                                                              \
  int p##_user_get_callbacks(Callbacks* current) {                               \
    return current == nullptr ? OMNITRACE_USER_ERROR_BAD_VALUE                   \
                              : p##_user_configure(0, {}, current);              \
  }                                                                              \
  const char* p##_user_error_string(int error) { return ErrorText(error); }
#define GATE(p, era, call) \
  int p##_user_##call() { return UserApi<era>::Call(&Callbacks::call); }
#define NAMED(p, era, call) \
  int p##_user_##call(const char* name) { return UserApi<era>::Call(&Callbacks::call, name); }
#define ANNOTATED(p, era, call)                                           \
  int p##_user_##call(const char* name, Annotations list, size_t count) { \
    return UserApi<era>::Call(&Callbacks::call, name, list, count);       \
  }

DEFINE(omnitrace, Era::kLater, Era::kFirst)
DEFINE(rocprofsys, Era::kRocprofsys, Era::kRocprofsys)
