// Early returns for absl::Status and absl::StatusOr.
#ifndef BASE_STATUS_H_
#define BASE_STATUS_H_

#include <cerrno>
#include <string_view>
#include <utility>

#include "absl/status/status.h"
#include "absl/status/statusor.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_format.h"

#define RETURN_IF_ERROR(expression)                                         \
  do {                                                                      \
    if (absl::Status status_ = (expression); !status_.ok()) return status_; \
  } while (false)

#define ASSIGN_OR_RETURN(target, expression) \
  ASSIGN_OR_RETURN_AS_(STATUS_JOIN_(result_, __LINE__), target, expression)

// NOLINTBEGIN(bugprone-macro-parentheses): `target` may be a declaration.
#define ASSIGN_OR_RETURN_AS_(result, target, expression) \
  auto result = (expression);                            \
  if (!result.ok()) return result.status();              \
  target = *std::move(result)
// NOLINTEND(bugprone-macro-parentheses)

#define STATUS_JOIN_(a, b) STATUS_JOIN_EXPANDED_(a, b)
#define STATUS_JOIN_EXPANDED_(a, b) a##b

namespace tracer {

// "WHAT...: the text of errno".
template <typename... Parts>
absl::Status ErrnoError(const Parts&... what) {
  const int error = errno;
  return absl::ErrnoToStatus(error, absl::StrCat(what...));
}

// Debian's Abseil has a string_view of its own.
inline absl::string_view ToAbsl(std::string_view text) { return {text.data(), text.size()}; }

}  // namespace tracer

#endif  // BASE_STATUS_H_
