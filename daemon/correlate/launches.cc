#include "daemon/correlate/launches.h"

#include <algorithm>

namespace tracer::daemon {
namespace {

using storage::DeviceEvent;
using storage::Launch;

constexpr size_t kMostCompleted = 1024;
constexpr size_t kMostDependencies = 64;
constexpr size_t kMostOrphans = 16384;
// Work launched before the session began has no launch to wait for.
constexpr int64_t kOrphanLifeNs = 60'000'000'000;

template <typename T>
void KeepLast(std::vector<T>& items, size_t count) {
  if (items.size() > count) items.erase(items.begin(), items.end() - count);
}

}  // namespace

void Launches::Restore(const storage::Block& previous, const State& state, Carrier& carrier) {
  const auto carry = [&](Launch launch, uint64_t completed_as) {
    launch.path = carrier.Path(launch.path);
    if (launch.path != 0)
      entries_.push_back({launch, draft_.CategoryOfPath(launch.path), false, completed_as});
  };
  for (const Launch& launch : state.completed) carry(launch, ++completions_);
  for (const Launch& launch : previous.open.launches) carry(launch, 0);
  orphans_ = state.orphans;
  for (State::Orphan& orphan : orphans_) orphan.name = carrier.Name(orphan.name);
}

Launches::Entry* Launches::Find(const Key& key) {
  // Work mostly completes in the order of its ids.
  size_t& at = after_last_found_;
  if (at == entries_.size() || entries_[at].key() != key)
    at = std::ranges::lower_bound(entries_, key, {}, &Entry::key) - entries_.begin();
  return at == entries_.size() || entries_[at].key() != key ? nullptr : &entries_[at++];
}

void Launches::Match() {
  if (!std::ranges::is_sorted(entries_, {}, &Entry::key))
    std::ranges::stable_sort(entries_, {}, &Entry::key);
  // Of an id that was used again, the newest launch counts.
  const auto same_key = [](const Entry& a, const Entry& b) { return a.key() == b.key(); };
  entries_.erase(entries_.begin(),
                 std::unique(entries_.rbegin(), entries_.rend(), same_key).base());
  for (const Key& key : cancelled_) {
    if (Entry* entry = Find(key)) entry->cancelled = true;
  }
  for (const auto& [key, waits_for] : dependencies_) {
    Entry* entry = Find(key);
    if (entry != nullptr && entry->launch.waits_for.size() < kMostDependencies)
      entry->launch.waits_for.push_back(waits_for);
  }
  storage::Block::Rows& rows = draft_.block.rows;
  std::erase_if(orphans_, [&](const State::Orphan& orphan) {
    Entry* entry = Find({draft_.CategoryOf(orphan.name), orphan.id});
    if (entry == nullptr) return false;
    rows.links.push_back({entry->launch, orphan.start_ns});
    entry->completed_as = ++completions_;
    return true;
  });
  for (DeviceEvent& event : rows.device_events) {
    Entry* entry = Find({draft_.CategoryOf(event.name), event.launch.id});
    if (entry == nullptr) continue;
    event.launch = entry->launch;
    if (entry->completed_as != 0) event.flags |= DeviceEvent::kRepeat;
    entry->completed_as = ++completions_;
  }
}

Launches::State Launches::Finish(size_t most_open) {
  storage::Block& block = draft_.block;
  const size_t most_completed = std::min(kMostCompleted, most_open / 16);
  std::vector<const Entry*> completed;
  for (const Entry& entry : entries_) {
    if (entry.cancelled) continue;
    if (entry.completed_as == 0) {
      block.open.launches.push_back(entry.launch);
    } else {
      completed.push_back(&entry);
    }
  }
  if (!std::ranges::is_sorted(completed, {}, &Entry::completed_as))
    std::ranges::sort(completed, {}, &Entry::completed_as);
  KeepLast(completed, most_completed);
  std::ranges::sort(block.open.launches, {}, &Launch::ns);
  KeepLast(block.open.launches, most_open);

  int64_t newest_ns = 0;
  for (const DeviceEvent& event : block.rows.device_events) {
    newest_ns = std::max(newest_ns, event.recorded_ns);
    if (event.launch.path != 0) continue;
    const int64_t start_ns = (event.flags & DeviceEvent::kImpossible) != 0
                                 ? event.recorded_ns
                                 : block.head.devices[event.device].ToNs(event.start_tick);
    if (orphans_.empty() || orphans_.back().id != event.launch.id ||
        draft_.CategoryOf(orphans_.back().name) != draft_.CategoryOf(event.name) ||
        orphans_.back().start_ns > start_ns) {
      orphans_.push_back({event.name, event.launch.id, start_ns});
    }
  }
  std::erase_if(orphans_, [newest_ns](const State::Orphan& orphan) {
    return orphan.start_ns < newest_ns - kOrphanLifeNs;
  });
  KeepLast(orphans_, std::min(kMostOrphans, most_open / 4));

  State state{.orphans = std::move(orphans_)};
  for (const Entry* entry : completed) state.completed.push_back(entry->launch);
  return state;
}

}  // namespace tracer::daemon
