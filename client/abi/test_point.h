// Named steps of the protocol at which a test can kill a process.
//
// With TRACER_KILL_AT=NAME or NAME:N in its environment, a process sends itself SIGKILL the first
// or Nth time that it passes TRACER_TEST_POINT("NAME"). Release builds hold none of this.
#ifndef CLIENT_ABI_TEST_POINT_H_
#define CLIENT_ABI_TEST_POINT_H_

#ifdef TRACER_TEST_POINTS

#include <unistd.h>

#include <csignal>
#include <cstdlib>
#include <cstring>

namespace tracer::abi {

inline void PassTestPoint(const char* name) {
  static long passes = 0;
  const char* wanted = getenv("TRACER_KILL_AT");
  const size_t length = strlen(name);
  if (wanted == nullptr || strncmp(wanted, name, length) != 0) return;
  if (wanted[length] != '\0' && wanted[length] != ':') return;
  const long fatal = wanted[length] == ':' ? strtol(wanted + length + 1, nullptr, 10) : 1;
  if (__atomic_add_fetch(&passes, 1, __ATOMIC_RELAXED) == fatal) kill(getpid(), SIGKILL);
}

}  // namespace tracer::abi

#define TRACER_TEST_POINT(name) ::tracer::abi::PassTestPoint(name)
#else
#define TRACER_TEST_POINT(name) static_cast<void>(0)
#endif

#endif  // CLIENT_ABI_TEST_POINT_H_
