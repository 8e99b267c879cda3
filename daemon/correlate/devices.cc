#include "daemon/correlate/devices.h"

#include <algorithm>
#include <cstring>

namespace tracer::daemon {
namespace {

constexpr size_t kMostClocksRemembered = 64;
constexpr size_t kMostDevicesInBlock = 1024;

}  // namespace

uint32_t Devices::LookUp(uint32_t id) {
  if (const auto found = index_by_id_.find(id); found != index_by_id_.end()) return found->second;
  std::optional<storage::Name> name = ring_.Name(id);
  abi::DeviceEntry entry{};
  if (!name || name->name.size() < sizeof(entry) || in_use_.size() == kMostDevicesInBlock) {
    return kNone;
  }
  memcpy(&entry, name->name.data(), sizeof(entry));
  name->name.erase(0, sizeof(entry));
  draft_.block.head.devices.push_back({draft_.Name(*name), entry.index});
  in_use_.push_back({id, entry});
  return index_by_id_[id] = in_use_.size() - 1;
}

Devices::State Devices::Finish() {
  storage::Block& block = draft_.block;
  for (storage::DeviceEvent& event : block.rows.device_events) {
    in_use_[event.device].events.push_back(&event);
  }
  std::vector<State::Clock>& clocks = state_.clocks;
  for (size_t i = 0; i < in_use_.size(); ++i) {
    const InUse& device = in_use_[i];
    State::Clock clock{device.id};
    if (const auto known = std::ranges::find(clocks, device.id, &State::Clock::id);
        known != clocks.end()) {
      clock = std::move(*known);
      clocks.erase(known);
    }
    clock.clock.Map(device.entry, device.samples, device.events, block.head.devices[i]);
    clocks.push_back(std::move(clock));
    if (clocks.size() > kMostClocksRemembered) clocks.erase(clocks.begin());
  }
  return std::move(state_);
}

}  // namespace tracer::daemon
