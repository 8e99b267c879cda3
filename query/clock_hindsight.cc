#include "query/clock_hindsight.h"

#include <algorithm>

namespace tracer::query {
namespace {

using storage::BlockRef;
using storage::Device;

// The stream's latest block whose lines still say how good they are for `ref`.
const BlockRef* LaterBlock(const storage::Source& source, const BlockRef& ref) {
  const BlockRef* found = nullptr;
  const int64_t limit_ns = ref.summary.first_ns + Device::kHindsightNs;
  for (const BlockRef* next = &ref + 1; next != source.blocks().data() + source.blocks().size();
       ++next) {
    if (next->summary.stream != ref.summary.stream ||
        !next->has(storage::BlockSummary::kHasRecords))
      continue;
    if (next->summary.last_ns > limit_ns) break;
    found = next;
  }
  return found;
}

bool Suits(const storage::Block& block, const Device& old, const Device& line) {
  return std::ranges::all_of(block.rows.device_events, [&](const storage::DeviceEvent& event) {
    if (&block.head.devices[event.device] != &old ||
        (event.flags & storage::DeviceEvent::kImpossible) != 0)
      return true;
    const auto stays_near = [&](uint64_t tick) {
      return std::abs(line.ToNs(tick) - old.ToNs(tick)) <= old.error_ns;
    };
    return stays_near(event.start_tick) && stays_near(event.end_tick) &&
           (event.launch.path == 0 || line.ToNs(event.start_tick) >= event.launch.ns);
  });
}

}  // namespace

void ApplyHindsight(const storage::Source& source, const BlockRef& ref,
                    storage::BlockReader& reader, storage::Block& block) {
  if (block.rows.device_events.empty() ||
      std::ranges::none_of(block.head.devices, &Device::provisional))
    return;
  const BlockRef* later_ref = LaterBlock(source, ref);
  storage::Block later;
  if (later_ref == nullptr || !reader.Read(*later_ref, storage::BlockDecoder::kHead, later).ok())
    return;
  for (Device& device : block.head.devices) {
    for (Device line : later.head.devices) {
      if (!device.provisional || line.index != device.index ||
          later.head.names[line.name] != block.head.names[device.name] ||
          line.hindsight_error_ns < 0 || line.hindsight_error_ns >= device.error_ns ||
          !Suits(block, device, line)) {
        continue;
      }
      line.name = device.name;
      line.error_ns = line.hindsight_error_ns;
      line.provisional = false;
      device = line;
    }
  }
}

}  // namespace tracer::query
