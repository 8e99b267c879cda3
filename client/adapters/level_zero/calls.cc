// Hangs a prologue and an epilogue on every call that the loader's tracing layer knows.
#include <level_zero/layers/zel_tracing_api.h>

#include <mutex>

#include "client/adapters/common/background.h"
#include "client/adapters/level_zero/hooks.h"

namespace tracer::level_zero {
namespace {

std::mutex mutex;
Work& TheWork() { return adapters::The<Work>(); }

// The layer traces no call that is made within another.
thread_local Call current_call;

template <typename Params>
struct Traced {
  static constexpr bool kHasBefore = requires(Work w, Call c, Params p) { Before(w, c, p); };
  static constexpr bool kHasAfter = requires(Work w, Call c, Params p) { After(w, c, p, true); };

  static inline const char* name;

  static void Prologue(Params* params, ze_result_t /*result*/, void* /*data*/, void** /*slot*/) {
    if (adapters::OwnCalls::UnderWay()) return;
    Call& call = current_call;
    call.recording = tracer_enabled(category) != 0;
    call.launch_id = 0;
    call.command.reset();
    if constexpr (kHasBefore) {
      const std::lock_guard lock(mutex);
      Before(TheWork(), call, *params);
    }
    if (call.launch_id != 0) {
      tracer_launch_begin(category, name, call.launch_id, nullptr, 0);
    } else if (call.recording) {
      tracer_begin(category, name, nullptr, 0);
    }
  }

  static void Epilogue(Params* params, ze_result_t result, void* /*data*/, void** /*slot*/) {
    if (adapters::OwnCalls::UnderWay()) return;
    Call& call = current_call;
    if (call.recording) adapters::EndCall(category, result);
    if constexpr (kHasAfter) {
      const std::lock_guard lock(mutex);
      After(TheWork(), call, *params, result == ZE_RESULT_SUCCESS);
    }
  }
};

template <typename Params>
void Trace(zel_tracer_handle_t tracer, const char* name,
           ze_result_t (*add)(zel_tracer_handle_t, zel_tracer_reg_t,
                              void (*)(Params*, ze_result_t, void*, void**))) {
  Traced<Params>::name = name;
  add(tracer, ZEL_REGISTER_PROLOGUE, Traced<Params>::Prologue);
  add(tracer, ZEL_REGISTER_EPILOGUE, Traced<Params>::Epilogue);
}

// For programs that wait in other ways, or hang.
void Collect(bool /*last*/) {
  const adapters::OwnCalls own_calls;
  const std::lock_guard lock(mutex);
  TheWork().Collect(/*all=*/true);
}

}  // namespace

// hook.c calls this once the loader is ready.
extern "C" void tracer_attach_level_zero() {
  category = tracer_category_register("level_zero");
  const zel_tracer_desc_t desc{ZEL_STRUCTURE_TYPE_TRACER_DESC, nullptr, &category};
  zel_tracer_handle_t tracer = nullptr;
  if (zelTracerCreate(&desc, &tracer) != ZE_RESULT_SUCCESS) {
    tracer_set_notice(
        "Level Zero is not traced: its tracing layer is missing, or ZE_ENABLE_TRACING_LAYER is not "
        "1");
    return;
  }
#define CALL(function) Trace(tracer, "ze" #function, zelTracer##function##RegisterCallback)
#include "client/adapters/level_zero/calls.inc"
  zelTracerSetEnabled(tracer, 1);
  adapters::Ticker<Collect>::Start();
}

}  // namespace tracer::level_zero
