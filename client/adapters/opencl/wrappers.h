// Makes the layer's functions from the types of the dispatch table's.
#ifndef CLIENT_ADAPTERS_OPENCL_WRAPPERS_H_
#define CLIENT_ADAPTERS_OPENCL_WRAPPERS_H_

#include <atomic>
#include <tuple>
#include <type_traits>

#include "client/adapters/opencl/commands.h"

namespace tracer::opencl {

inline std::atomic<uint64_t> last_launch_id = 0;

inline void EndCall(cl_int result) {
  const tracer_arg error = TRACER_INT("error", result);
  tracer_end(category, &error, result == CL_SUCCESS ? 0 : 1);
}

template <auto kSlot, typename Function = std::remove_reference_t<decltype(next.*kSlot)>>
struct Wrapper;

template <auto kSlot, typename Result, typename... Parameters>
struct Wrapper<kSlot, Result (*)(Parameters...)> {
  static inline const char* name;
  static inline Work (*describe)(Parameters...);

  // A span around a call that returns its error.
  static cl_int Call(Parameters... arguments) {
    if (tracer_enabled(category) == 0) return (next.*kSlot)(arguments...);
    tracer_begin(category, name, nullptr, 0);
    const cl_int result = (next.*kSlot)(arguments...);
    EndCall(result);
    return result;
  }

  // A launch. The queue is the first parameter, and one other is the place for an event.
  static Result Enqueue(Parameters... arguments) {
    if (tracer_enabled(category) == 0) return (next.*kSlot)(arguments...);
    std::tuple all(arguments...);
    cl_event own_event = nullptr;
    auto& event = std::get<cl_event*>(all);
    if (event == nullptr) event = &own_event;
    cl_int own_error = CL_SUCCESS;
    cl_int* error = &own_error;
    if constexpr (std::is_pointer_v<Result>) {
      auto& place = std::get<cl_int*>(all);
      error = place = place == nullptr ? error : place;
    }

    Command command{.id = ++last_launch_id, .queue = FindQueue(std::get<0>(all))};
    tracer_launch_begin(category, name, command.id, nullptr, 0);
    command.before = tracer_now();
    const Result result = std::apply(next.*kSlot, all);
    command.after = tracer_now();
    if constexpr (!std::is_pointer_v<Result>) own_error = result;
    if (*error == CL_SUCCESS) {
      if (event != &own_event) next.clRetainEvent(*event);
      command.work = describe(arguments...);
      Follow(*event, std::move(command));
    } else {
      tracer_launch_cancel(category, command.id);
    }
    EndCall(*error);
    return result;
  }
};

}  // namespace tracer::opencl

#endif  // CLIENT_ADAPTERS_OPENCL_WRAPPERS_H_
