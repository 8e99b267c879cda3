// Places slices on Perfetto tracks. An end there closes its track's newest slice, so slices that
// overlap without nesting have to go on tracks of their own.
#ifndef QUERY_PERFETTO_TRACKS_H_
#define QUERY_PERFETTO_TRACKS_H_

#include <map>
#include <string>
#include <vector>

#include "query/perfetto_packets.h"

namespace tracer::query {

// A slice that never ends.
inline constexpr int64_t kForever = INT64_MAX;

// Tracks of one name, which the viewer merges, with one slice at a time on each.
// Slices must come in order of their start.
class SiblingTracks {
 public:
  SiblingTracks(uint64_t parent, std::string name) : parent_(parent), name_(std::move(name)) {}

  uint64_t Place(PerfettoPackets& packets, int64_t begin_ns, int64_t end_ns) {
    while (!busy_.empty() && busy_.begin()->first <= begin_ns) {
      free_.push_back(busy_.extract(busy_.begin()).mapped());
    }
    if (free_.empty()) free_.push_back(packets.Track(parent_, name_));
    const uint64_t track = free_.back();
    free_.pop_back();
    busy_.emplace(end_ns, track);
    return track;
  }

 private:
  uint64_t parent_;
  std::string name_;
  std::multimap<int64_t, uint64_t> busy_;  // by when they are free
  std::vector<uint64_t> free_;
};

// A track whose slices nest. Ends are written late, so that at one time they come before begins.
class NestingTrack {
 public:
  explicit NestingTrack(uint64_t id) : id_(id) {}

  uint64_t id() const { return id_; }

  void EndUntil(PerfettoPackets& packets, int64_t ns) {
    for (; !ends_.empty() && ends_.back() <= ns; ends_.pop_back()) {
      packets.StartEvent(PerfettoPackets::kEnd, id_);
      packets.FinishEvent(ends_.back());
    }
  }

  // Returns false if a slice that starts now would outlast the one around it.
  bool Nest(int64_t end_ns) {
    if (!ends_.empty() && end_ns > ends_.back()) return false;
    ends_.push_back(end_ns);
    return true;
  }

 private:
  uint64_t id_;
  std::vector<int64_t> ends_;
};

}  // namespace tracer::query

#endif  // QUERY_PERFETTO_TRACKS_H_
