// What a session is told, by `tracectl start` or by a section of the daemon's config file.
#ifndef FLAGS_SESSION_FLAGS_H_
#define FLAGS_SESSION_FLAGS_H_

#include <string>
#include <vector>

#include "base/status.h"
#include "tracer/v1/tracer.pb.h"

namespace CLI {
class App;
}

namespace tracer {

// Each Add...() defines flags that write to this object, which must outlive the parse.
struct SessionFlags {
  void AddSelection(CLI::App& app);
  void AddLimits(CLI::App& app, const char* default_size);
  void AddRules(CLI::App& app);

  absl::StatusOr<v1::StartSessionRequest> Request(const std::string& name) const;

  v1::Selection selection;
  v1::Limits limits;
  std::vector<v1::Rule> rules;
  v1::Rule rule_defaults;
};

}  // namespace tracer

#endif  // FLAGS_SESSION_FLAGS_H_
