// Snapshot rules as people type them.
#ifndef FLAGS_RULES_H_
#define FLAGS_RULES_H_

#include <string>

#include "base/status.h"
#include "tracer/v1/tracer.pb.h"

namespace tracer {

// `text` is a flag's value, such as "step=1s,before=1min".
absl::StatusOr<v1::Rule> ParseRule(v1::Rule::Kind kind, std::string text);

}  // namespace tracer

#endif  // FLAGS_RULES_H_
