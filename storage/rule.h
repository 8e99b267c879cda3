// When a session takes a snapshot unattended, and what a snapshot knows of its cause.
#ifndef STORAGE_RULE_H_
#define STORAGE_RULE_H_

#include <cstdint>
#include <string>

namespace tracer::storage {

struct Rule {
  enum Kind : uint8_t { kTrigger = 1, kDeath, kSlow };

  Kind kind;
  std::string name;  // a glob; empty for any
  int64_t limit_ns;  // for kSlow
  int64_t before_ns;
  int64_t after_ns;
  // These two are for each user.
  int64_t min_interval_ns;
  uint64_t max_bytes;

  bool operator==(const Rule&) const = default;
  void Fields(auto& io) {
    io(kind, name, limit_ns, before_ns, after_ns, min_interval_ns, max_bytes);
  }
};

// Empty unless the trace is a snapshot.
struct SnapshotOrigin {
  std::string session;
  std::string cause;
  uint32_t rule;  // from 1; 0 if it was asked for
  uint32_t uid;   // whose process set the rule off
  int64_t wall_ns;

  void Fields(auto& io) { io(session, cause, rule, uid, wall_ns); }
};

}  // namespace tracer::storage

#endif  // STORAGE_RULE_H_
