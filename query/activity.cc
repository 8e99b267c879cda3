#include "query/activity.h"

#include "absl/container/flat_hash_map.h"
#include "base/text.h"
#include "query/stretches.h"

namespace tracer::query {
namespace {

// Probes of one thread, in order, that do not overlap.
using Lane = std::vector<const Probe*>;
using Lanes = std::map<std::pair<uint64_t, int32_t>, std::vector<Lane>>;  // by stream and thread

std::span<const Probe* const> EndingAfter(const Lane& lane, int64_t ns) {
  return {std::ranges::upper_bound(lane, ns, {}, &Probe::to_ns), lane.end()};
}

bool Touches(const Lanes& lanes, const storage::BlockRef& ref) {
  const uint64_t stream = ref.summary.stream;
  for (auto thread = lanes.lower_bound({stream, INT32_MIN});
       thread != lanes.end() && thread->first.first == stream; ++thread) {
    for (const Lane& lane : thread->second) {
      const auto rest = EndingAfter(lane, ref.summary.reach_ns);
      if (ref.is_last || (!rest.empty() && rest.front()->from_ns <= ref.summary.last_ns))
        return true;
    }
  }
  return false;
}

void AddBlock(Reading& reading, Cursor& cursor, const Lanes& lanes, std::mutex& mutex) {
  absl::flat_hash_map<std::pair<Activities*, uint32_t>, int64_t> shares;
  std::vector<std::span<const Probe* const>> ahead;
  const auto enter = [&](const storage::Thread& thread) {
    ahead.clear();
    const auto found = lanes.find({cursor.ref->summary.stream, thread.tid});
    if (found == lanes.end()) return;
    for (const Lane& lane : found->second) ahead.push_back(EndingAfter(lane, thread.last_ns));
  };
  ForEachStretch(
      reading, cursor, /*to_the_end=*/true, enter,
      [&](Stack stack, int64_t from_ns, int64_t to_ns) {
        while (!stack.empty() && cursor.selected[stack.back().name] == 0)
          stack = stack.first(stack.size() - 1);
        if (stack.empty()) return;
        for (auto& probes : ahead) {
          for (; !probes.empty() && probes.front()->from_ns < to_ns; probes = probes.subspan(1)) {
            const Probe& probe = *probes.front();
            const int64_t ns = std::min(to_ns, probe.to_ns) - std::max(from_ns, probe.from_ns);
            if (ns > 0) shares[{probe.into, stack.back().name}] += ns;
            if (probe.to_ns > to_ns) break;
          }
        }
      });
  const std::lock_guard lock(mutex);
  for (const auto& [key, ns] : shares) {
    const storage::Name& name = cursor.block.head.names[key.second];
    (*key.first)[{v1::Activity::SPAN, name.category, name.name}] += ns;
    (*key.first)[{v1::Activity::NO_SPAN, "", ""}] -= ns;
  }
}

}  // namespace

absl::Status AddActivities(const Reading& reading, std::vector<Probe> probes) {
  std::erase_if(probes, [](const Probe& probe) { return probe.to_ns <= probe.from_ns; });
  if (probes.empty()) return absl::OkStatus();
  std::ranges::sort(probes, {}, &Probe::from_ns);
  Lanes lanes;
  storage::Window hull{probes.front().from_ns, probes.front().to_ns};
  for (const Probe& probe : probes) {
    (*probe.into)[{v1::Activity::NO_SPAN, "", ""}] += probe.to_ns - probe.from_ns;
    hull.to_ns = std::max(hull.to_ns, probe.to_ns);
    std::vector<Lane>& own = lanes[{probe.stream, probe.tid}];
    const auto free = std::ranges::find_if(
        own, [&](const Lane& lane) { return lane.back()->to_ns <= probe.from_ns; });
    (free == own.end() ? own.emplace_back() : *free).push_back(&probe);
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
    activity.set_ns(entry->second);
  }
  return list;
}

}  // namespace tracer::query
