// Rules for snapshots, as people type and read them.
#ifndef CLI_RULES_H_
#define CLI_RULES_H_

#include <string>

#include "base/status.h"
#include "tracer/v1/tracer.pb.h"

namespace tracer::cli {

// `text` is a trigger's glob, or [GLOB=]LIMIT for a slow rule, or nothing for a death. Any of
// before=, after=, interval= and budget= may follow, after commas.
absl::StatusOr<v1::Rule> ParseRule(v1::Rule::Kind kind, std::string text);

std::string DescribeRule(const v1::Rule& rule);

}  // namespace tracer::cli

#endif  // CLI_RULES_H_
