// Makes the layer's functions from the types of those that they wrap.
#ifndef CLIENT_ADAPTERS_OPENCL_WRAPPERS_H_
#define CLIENT_ADAPTERS_OPENCL_WRAPPERS_H_

#include <algorithm>
#include <atomic>
#include <tuple>
#include <type_traits>

#include "client/adapters/common/calls.h"
#include "client/adapters/opencl/events.h"
#include "client/adapters/opencl/in_flight.h"
#include "client/adapters/opencl/tracers.h"

namespace tracer::opencl {

// Of a call's arguments, from 0.
template <size_t kIndex>
auto Argument(auto... arguments) {
  return std::get<kIndex>(std::tuple(arguments...));
}

// Often enough to follow drift, and seldom enough to cost nothing.
inline bool ClockSampleIsDue(uint64_t now) {
  constexpr uint64_t kTicksBetween = 1 << 18;  // a fraction of a millisecond on any clock
  static std::atomic<uint64_t> last = 0;
  const bool due = now - last.load(std::memory_order_relaxed) > kTicksBetween;
  if (due) last.store(now, std::memory_order_relaxed);
  return due;
}

// `Tag` is any type that tells this function from others with the same signature.
template <typename Tag, typename Function>
struct Wrapper;

template <typename Tag, typename Result, typename... Parameters>
struct Wrapper<Tag, Result (*)(Parameters...)> {
  static inline const char* name;
  static inline Result (*inner)(Parameters...);
  static inline Work (*describe)(Parameters...);

  // A span around a call.
  static Result Call(Parameters... arguments) {
    if (tracer_enabled(category) == 0 || adapters::OwnCalls::UnderWay()) return inner(arguments...);
    tracer_begin(category, name, nullptr, 0);
    if constexpr (std::is_void_v<Result>) {
      inner(arguments...);
      tracer_end(category, nullptr, 0);
    } else {
      cl_int error = CL_SUCCESS;
      const Result result = Invoke({arguments...}, error);
      adapters::EndCall(category, error);
      return result;
    }
  }

  // A launch.
  static Result Enqueue(Parameters... arguments) {
    if ((tracer_enabled(category) == 0 && !has_other_tracers) || adapters::OwnCalls::UnderWay()) {
      return inner(arguments...);
    }
    std::tuple all(arguments...);
    cl_event own_event = nullptr;
    auto& event = std::get<cl_event*>(all);
    // For clEnqueueMarker, which has no wait list, a missing event is an error.
    if (event == nullptr && kIndexOf<const cl_event*> != kNone) event = &own_event;
    Command command{.id = NewLaunchId()};
    command.before = tracer_launch_begin(category, name, command.id, nullptr, 0);
    cl_int error = CL_SUCCESS;
    const Result result = Invoke(all, error);
    if (error != CL_SUCCESS) {
      tracer_launch_cancel(category, command.id);
    } else {
      if (command.before != 0 && ClockSampleIsDue(command.before)) command.after = tracer_now();
      command.work = describe(arguments...);
      Accept(std::move(command), *event, event != &own_event, arguments...);
    }
    adapters::EndCall(category, error);
    return result;
  }

 private:
  static constexpr size_t kNone = sizeof...(Parameters);

  template <typename T>
  static constexpr size_t kIndexOf = [] {
    constexpr bool kMatches[] = {std::is_same_v<T, Parameters>..., true};
    return std::find(std::begin(kMatches), std::end(kMatches), true) - kMatches;
  }();

  // A call that returns an object gives its error through its last parameter.
  static Result Invoke(std::tuple<Parameters...> all, cl_int& error) {
    if constexpr (std::is_same_v<Result, cl_int>) {
      return error = std::apply(inner, all);
    } else if constexpr (kIndexOf<cl_int*> == kNone) {
      return std::apply(inner, all);
    } else {
      cl_int*& place = std::get<kNone - 1>(all);
      if (place == nullptr) place = &error;
      const Result result = std::apply(inner, all);
      error = *place;
      return result;
    }
  }

  static void Accept(Command command, cl_event event, bool program_has_it,
                     Parameters... arguments) {
    if constexpr (kIndexOf<cl_command_queue> == 0) {
      command.queue = FindQueue(Argument<0>(arguments...));
    } else {
      command.queue = FindQueue(QueueOf(event));
    }
    if constexpr (kIndexOf<cl_kernel> != kNone) {
      command.kernel_name =
          InfoText(next.clGetKernelInfo, Argument<1>(arguments...), CL_KERNEL_FUNCTION_NAME);
    }
    if constexpr (constexpr size_t kList = kIndexOf<const cl_event*>; kList != kNone) {
      if (const cl_uint count = Argument<kList - 1>(arguments...); count != 0) {
        command.waits_for = LaunchIds({Argument<kList>(arguments...), count});
      }
    }
    for (const uint64_t id : command.waits_for) tracer_launch_depends(category, command.id, id);
    if (program_has_it) {
      next.clRetainEvent(event);
      RememberEvent(event, command.id);
    }
    Follow(event, std::move(command));
  }
};

// Puts a span around the function in `slot`.
template <typename Tag, typename Function>
void WrapCall(Function& slot, const char* name) {
  // Slots for other operating systems are plain pointers.
  if constexpr (std::is_function_v<std::remove_pointer_t<Function>>) {
    using Wrapped = Wrapper<Tag, Function>;
    Wrapped::name = name;
    Wrapped::inner = slot;
    if (slot != nullptr) slot = Wrapped::Call;
  }
}

// Call after WrapCall(), with the same tag.
template <typename Tag, typename Function>
void MakeLaunch(Function& slot, decltype(Wrapper<Tag, Function>::describe) describe) {
  Wrapper<Tag, Function>::describe = describe;
  if (slot != nullptr) slot = Wrapper<Tag, Function>::Enqueue;
}

}  // namespace tracer::opencl

#endif  // CLIENT_ADAPTERS_OPENCL_WRAPPERS_H_
