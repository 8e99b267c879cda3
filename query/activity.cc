#include "query/activity.h"

#include <queue>

#include "absl/container/flat_hash_map.h"
#include "base/text.h"
#include "query/stretches.h"
#include "query/totals.h"

namespace tracer::query {
namespace {

// A time that `weight` of one tally's probes cover.
struct Piece {
  int64_t from_ns;
  int64_t to_ns;
  int64_t weight;
  Activities* into;
};
// One thread's for one tally, in order. Probes may overlap by the million, and pieces never do.
using Lane = std::vector<Piece>;
using Lanes = std::map<std::pair<uint64_t, int32_t>, std::vector<Lane>>;  // by stream and thread

// `probes` are in order of their start.
Lane LaneOf(std::span<const Probe> probes) {
  Lane lane;
  std::priority_queue<int64_t, std::vector<int64_t>, std::greater<>> ends;
  Activities* const into = probes.front().into;
  for (int64_t ns = 0; !probes.empty() || !ends.empty();) {
    const bool starts = !probes.empty() && (ends.empty() || probes.front().from_ns < ends.top());
    const int64_t next_ns = starts ? probes.front().from_ns : ends.top();
    if (!ends.empty() && next_ns > ns) lane.push_back({ns, next_ns, std::ssize(ends), into});
    ns = next_ns;
    starts ? ends.push(probes.front().to_ns) : ends.pop();
    probes = probes.subspan(starts ? 1 : 0);
  }
  return lane;
}

std::span<const Piece> EndingAfter(const Lane& lane, int64_t ns) {
  return {std::ranges::upper_bound(lane, ns, {}, &Piece::to_ns), lane.end()};
}

bool Touches(const Lanes& lanes, const storage::BlockRef& ref) {
  const uint64_t stream = ref.summary.stream;
  for (auto thread = lanes.lower_bound({stream, INT32_MIN});
       thread != lanes.end() && thread->first.first == stream; ++thread) {
    for (const Lane& lane : thread->second) {
      const auto rest = EndingAfter(lane, ref.summary.reach_ns);
      if (ref.is_last || (!rest.empty() && rest.front().from_ns <= ref.summary.last_ns))
        return true;
    }
  }
  return false;
}

// Follows one lane through a thread's stretches, adding to sums by name.
class LaneFollower {
 public:
  LaneFollower(std::span<const Piece> pieces, __int128* sums) : pieces_(pieces), sums_(sums) {}

  void Add(uint32_t name, int64_t from_ns, int64_t to_ns) {
    while (to_ns > until_ns_) [[unlikely]] {
        if (from_ns < until_ns_) sums_[name] += __int128{until_ns_ - from_ns} * weight_;
        from_ns = std::max(from_ns, until_ns_);
        Step();
      }
    sums_[name] += __int128{to_ns - from_ns} * weight_;
  }

 private:
  // To the next piece, or to the time before it, which has no weight.
  void Step() {
    const bool is_between = pieces_.empty() || until_ns_ < pieces_.front().from_ns;
    weight_ = is_between ? 0 : pieces_.front().weight;
    until_ns_ = pieces_.empty() ? INT64_MAX
                : is_between    ? pieces_.front().from_ns
                                : pieces_.front().to_ns;
    pieces_ = pieces_.subspan(is_between ? 0 : 1);
  }

  std::span<const Piece> pieces_;
  __int128* sums_;
  int64_t until_ns_ = INT64_MIN;
  int64_t weight_ = 0;
};

void AddBlock(Reading& reading, Cursor& cursor, const Lanes& lanes, std::mutex& mutex) {
  const std::vector<storage::Name>& names = cursor.block.head.names;
  absl::flat_hash_map<Activities*, std::vector<__int128>> shares;
  std::vector<LaneFollower> followers;
  const auto enter = [&](const storage::Thread& thread) {
    followers.clear();
    const auto found = lanes.find({cursor.ref->summary.stream, thread.tid});
    if (found == lanes.end()) return;
    for (const Lane& lane : found->second) {
      std::vector<__int128>& sums =
          shares.try_emplace(lane.front().into, names.size()).first->second;
      followers.emplace_back(EndingAfter(lane, thread.last_ns), sums.data());
    }
  };
  const uint8_t* const selected = cursor.selected.data();
  ForEachStretch(reading, cursor, /*to_the_end=*/true, enter,
                 [&followers, selected](Stack stack, int64_t from_ns, int64_t to_ns) {
                   const storage::StackedSpan* const span = NewestSelected(stack, selected);
                   if (span == nullptr) return;
                   for (LaneFollower& follower : followers)
                     follower.Add(span->name, from_ns, to_ns);
                 });
  const std::lock_guard lock(mutex);
  for (const auto& [into, sums] : shares) {
    for (size_t name = 0; name < sums.size(); ++name) {
      if (sums[name] == 0) continue;
      (*into)[{v1::Activity::SPAN, names[name].category, names[name].name}] += sums[name];
      (*into)[{v1::Activity::NO_SPAN, "", ""}] -= sums[name];
    }
  }
}

}  // namespace

absl::Status AddActivities(const Reading& reading, std::vector<Probe> probes) {
  std::erase_if(probes, [](const Probe& probe) { return probe.to_ns <= probe.from_ns; });
  if (probes.empty()) return absl::OkStatus();
  std::map<std::tuple<uint64_t, int32_t, Activities*>, std::vector<Probe>> by_lane;
  for (const Probe& probe : std::exchange(probes, {}))
    by_lane[{probe.stream, probe.tid, probe.into}].push_back(probe);
  Lanes lanes;
  storage::Window hull{storage::kMaxTimeNs, -storage::kMaxTimeNs};
  for (auto& [key, own] : by_lane) {
    const auto& [stream, tid, into] = key;
    if (!std::ranges::is_sorted(own, {}, &Probe::from_ns))
      std::ranges::sort(own, {}, &Probe::from_ns);
    __int128& rest_ns = (*into)[{v1::Activity::NO_SPAN, "", ""}];
    for (const Probe& probe : own) rest_ns += probe.to_ns - probe.from_ns;
    const Lane& lane = lanes[{stream, tid}].emplace_back(LaneOf(std::exchange(own, {})));
    hull = {std::min(hull.from_ns, lane.front().from_ns), std::max(hull.to_ns, lane.back().to_ns)};
  }
  Reading part =
      reading.Part(hull, [&](const storage::BlockRef& ref) { return Touches(lanes, ref); });
  std::mutex mutex;
  return part.ForEachBlock(
      [&](size_t /*worker*/, Cursor& cursor) { AddBlock(part, cursor, lanes, mutex); },
      storage::BlockDecoder::kColumns | storage::BlockDecoder::kOpen);
}

google::protobuf::RepeatedPtrField<v1::Activity> Largest(const Activities& activities,
                                                         size_t most) {
  std::vector<const Activities::value_type*> sorted;
  for (const auto& entry : activities) {
    if (entry.second > 0) sorted.push_back(&entry);
  }
  std::ranges::stable_sort(sorted, std::greater(), &Activities::value_type::second);
  google::protobuf::RepeatedPtrField<v1::Activity> list;
  for (const auto* entry : std::span(sorted).first(std::min(most, sorted.size()))) {
    v1::Activity& activity = *list.Add();
    activity.set_kind(std::get<0>(entry->first));
    activity.set_category(ValidUtf8(std::get<1>(entry->first)));
    activity.set_name(ValidUtf8(std::get<2>(entry->first)));
    activity.set_ns(Narrow(entry->second));
  }
  return list;
}

}  // namespace tracer::query
