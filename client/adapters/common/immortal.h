#ifndef CLIENT_ADAPTERS_COMMON_IMMORTAL_H_
#define CLIENT_ADAPTERS_COMMON_IMMORTAL_H_

namespace tracer::adapters {

// The one T. It is never destroyed, since runtimes and static destructors call in during exit.
template <typename T>
T& The() {
  static T& object = *new T;
  return object;
}

}  // namespace tracer::adapters

#endif  // CLIENT_ADAPTERS_COMMON_IMMORTAL_H_
