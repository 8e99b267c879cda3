// What is known of a session apart from its blocks. Every file starts with a copy.
#ifndef STORAGE_SESSION_INFO_H_
#define STORAGE_SESSION_INFO_H_

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "storage/loss.h"
#include "storage/rule.h"
#include "storage/selection.h"

namespace tracer::storage {

// Includes both ends.
struct Window {
  int64_t from_ns = -kMaxTimeNs;
  int64_t to_ns = kMaxTimeNs;

  bool Contains(int64_t ns) const { return ns >= from_ns && ns <= to_ns; }
  bool Overlaps(int64_t begin_ns, int64_t end_ns) const {
    return begin_ns <= to_ns && end_ns >= from_ns;
  }
  int64_t Clip(int64_t ns) const { return std::min(std::max(ns, from_ns), to_ns); }

  void Fields(auto& io) { io(Time(from_ns), Time(to_ns)); }
};

// Zero means no limit.
struct Limits {
  uint64_t max_bytes;
  int64_t max_age_ns;
  int64_t duration_ns;

  void Fields(auto& io) { io(max_bytes, max_age_ns, duration_ns); }
};

struct SessionInfo {
  enum class Holder : uint8_t { kManifest, kSegment, kSavedFile };

  Holder holder;
  uint64_t id;
  uint64_t revision;  // of two copies, the higher is the newer
  std::string name;
  std::string host;
  std::string boot_id;
  int64_t start_wall_ns;  // Unix time
  int64_t end_ns;         // how far the session had got
  bool running;
  Window window;  // narrower in a file that was saved with one
  Selection selection;
  Limits limits;
  std::vector<Rule> rules;
  SnapshotOrigin snapshot;
  std::vector<Loss> losses;  // those that no block holds

  uint64_t segment;    // in a segment, its number. In the manifest, the last that was evicted
  int64_t follows_ns;  // in a segment, the end of the same user's previous one, or 0
  std::string resume;  // the daemon's, in the manifest

  // Joins it to a like one where it can, and keeps the list short enough for the manifest.
  void AddLoss(Loss loss);

  void Fields(auto& io) {
    io(holder, id, revision, name, host, boot_id, start_wall_ns, Time(end_ns), running, window,
       selection, limits, rules, snapshot, losses, segment, Time(follows_ns), resume);
  }
};

std::string SessionFrame(const SessionInfo& info);
std::optional<SessionInfo> ParseSessionInfo(std::string_view payload);

}  // namespace tracer::storage

#endif  // STORAGE_SESSION_INFO_H_
