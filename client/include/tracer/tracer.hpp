// tracer's client for C++17: scopes, and arguments that take their type from the value.
// Everything in <tracer/tracer.h> is available too, with the same guarantees.
#ifndef TRACER_TRACER_HPP_
#define TRACER_TRACER_HPP_

#include <string_view>
#include <type_traits>

#include "tracer/tracer.h"

// TRACER_SCOPE(category, name, arguments...) is a span from here to the end of the block.
#define TRACER_SCOPE(category, ...)                                  \
  TRACER_SCOPED_(category, TRACER_JOIN_(tracer_scope_, __COUNTER__), \
                 TRACER_BEGIN(category, __VA_ARGS__))

// The same with a run-time name: a const char*, which is copied.
#define TRACER_SCOPE_DYNAMIC(category, ...)                          \
  TRACER_SCOPED_(category, TRACER_JOIN_(tracer_scope_, __COUNTER__), \
                 TRACER_BEGIN_DYNAMIC(category, __VA_ARGS__))

#define TRACER_JOIN_(a, b) TRACER_JOIN_EXPANDED_(a, b)
#define TRACER_JOIN_EXPANDED_(a, b) a##b

// The begin is a statement expression so that the whole macro is one declaration.
#define TRACER_SCOPED_(category, variable, begin) \
  const ::tracer::Scope variable(                 \
      __extension__({                             \
        begin;                                    \
        0;                                        \
      }),                                         \
      []() __attribute__((always_inline)) { TRACER_END(category); })

namespace tracer {

// An argument of any integer, enum, floating-point, pointer or string type. Borrows strings.
template <typename Value>
tracer_arg Arg(const char* key, const Value& value) {
  if constexpr (std::is_same_v<Value, bool>) {
    return tracer_arg_bool(key, value);
  } else if constexpr (std::is_enum_v<Value>) {
    return Arg(key, static_cast<std::underlying_type_t<Value>>(value));
  } else if constexpr (std::is_floating_point_v<Value>) {
    return tracer_arg_double(key, static_cast<double>(value));
  } else if constexpr (std::is_signed_v<Value>) {
    return tracer_arg_int(key, value);
  } else if constexpr (std::is_unsigned_v<Value>) {
    return tracer_arg_uint(key, value);
  } else if constexpr (std::is_convertible_v<const Value&, const char*>) {
    return tracer_arg_string(key, value);
  } else if constexpr (std::is_convertible_v<const Value&, std::string_view>) {
    const std::string_view text = value;
    return tracer_arg_text(key, text.data(), text.size());
  } else {
    return tracer_arg_pointer(key, value);
  }
}

// What TRACER_SCOPE declares.
template <typename End>
class Scope {
 public:
  Scope(int /*begun*/, End end) : end_(end) {}
  Scope(const Scope&) = delete;
  Scope& operator=(const Scope&) = delete;
  __attribute__((always_inline)) ~Scope() { end_(); }

 private:
  End end_;
};

}  // namespace tracer

#endif  // TRACER_TRACER_HPP_
