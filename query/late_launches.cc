#include "query/late_launches.h"

#include "query/events.h"

namespace tracer::query {

absl::Status LateLaunches::Load(Reading& reading) {
  selection_ = reading.selection();
  Cursor cursor(reading.source());
  for (const storage::BlockRef& ref : reading.source().blocks()) {
    if (!ref.has(storage::BlockSummary::kHasLinks) ||
        !reading.window().Overlaps(ref.summary.reach_ns, ref.summary.last_ns)) {
      continue;
    }
    ASSIGN_OR_RETURN(const bool loaded, reading.Load(ref, storage::BlockDecoder::kRows, cursor));
    if (!loaded) continue;
    const auto head = std::make_shared<const storage::Block::Head>(std::move(cursor.block.head));
    for (const storage::Link& link : cursor.block.rows.links) {
      const std::string& runtime = head->names[head->paths[link.launch.path - 1].name].category;
      launches_[{ref.summary.stream, runtime, link.launch.id}] = {link.launch, head};
    }
  }
  return absl::OkStatus();
}

void LateLaunches::Patch(Cursor& cursor) const {
  if (launches_.empty()) return;
  storage::Block::Head& head = cursor.block.head;
  absl::flat_hash_map<std::pair<const void*, uint32_t>, uint32_t> copied;
  for (storage::DeviceEvent& event : cursor.block.rows.device_events) {
    if (event.launch.path != 0) continue;
    const auto found = launches_.find(
        std::tuple(cursor.ref->summary.stream, head.names[event.name].category, event.launch.id));
    if (found == launches_.end()) continue;
    const auto& [launch, from] = found->second;
    uint32_t& path = copied[{from.get(), launch.path}];
    for (const uint32_t name : StackOf(*from, path == 0 ? launch.path : 0)) {
      head.paths.push_back({path, static_cast<uint32_t>(head.names.size())});
      head.names.push_back(from->names[name]);
      cursor.selected.push_back(selection_.Takes(head.names.back().category) ? 1 : 0);
      path = head.paths.size();
    }
    event.launch = launch;
    event.launch.path = path;
    event.flags |= storage::DeviceEvent::kRepeat;  // it may be, for all that this block knows
  }
}

}  // namespace tracer::query
