#ifndef BASE_VERSION_H_
#define BASE_VERSION_H_

namespace tracer {

// The packages take their version from this line.
inline constexpr char kVersion[] = "0.1.0";

}  // namespace tracer

#endif  // BASE_VERSION_H_
