// The fuzzers' targets. Each takes any bytes, and aborts if the product misbehaves.
#ifndef TESTS_FUZZ_FUZZ_H_
#define TESTS_FUZZ_FUZZ_H_

#include <string>
#include <string_view>
#include <vector>

#include "storage/source.h"

namespace tracer::testing {

struct FuzzTarget {
  std::string name;
  void (*run)(std::string_view input);
  std::string (*seed)();  // a valid input
};

FuzzTarget RingTarget();
FuzzTarget HelloTarget();
FuzzTarget SegmentTarget();

inline std::vector<FuzzTarget> FuzzTargets() {
  return {RingTarget(), HelloTarget(), SegmentTarget()};
}

// Asks for every answer and export.
void ReadEveryWay(const storage::Source& source);

// Takes an object off the front of the input, with zeros for what is missing.
template <typename T>
T Take(std::string_view& input) {
  T object{};
  input.remove_prefix(input.copy(reinterpret_cast<char*>(&object), sizeof(object)));
  return object;
}

}  // namespace tracer::testing

#endif  // TESTS_FUZZ_FUZZ_H_
