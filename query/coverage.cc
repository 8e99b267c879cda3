#include "query/coverage.h"

#include <algorithm>
#include <map>

#include "base/text.h"

namespace tracer::query {
namespace {

using storage::Loss;

static_assert(static_cast<int>(Loss::kDropped) == v1::Loss::DROPPED &&
              static_cast<int>(Loss::kRingSetAside) == v1::Loss::RING_SET_ASIDE);

constexpr size_t kMostListed = 1000;
constexpr int kMostHosts = 1024;
constexpr size_t kLongestDetail = 300;
constexpr int64_t kNearNs = 2'000'000'000;

// Joins a process's drops that follow one another and, once the list is long, any of one cause.
std::vector<Loss> Join(std::vector<Loss> losses) {
  std::ranges::stable_sort(losses, {}, &Loss::from_ns);
  std::vector<Loss> joined;
  std::map<std::pair<Loss::Cause, int32_t>, size_t> latest;
  std::map<Loss::Cause, size_t> latest_of_cause;
  for (Loss& loss : losses) {
    const auto like = latest.find({loss.cause, loss.pid});
    Loss* into = nullptr;
    if (like != latest.end() && !loss.is_gap() &&
        loss.from_ns - joined[like->second].to_ns < kNearNs) {
      into = &joined[like->second];
    } else if (joined.size() + Loss::kRingSetAside >= kMostListed &&
               latest_of_cause.contains(loss.cause)) {
      into = &joined[latest_of_cause[loss.cause]];
    }
    if (into == nullptr) {
      latest[{loss.cause, loss.pid}] = latest_of_cause[loss.cause] = joined.size();
      joined.push_back(std::move(loss));
      continue;
    }
    into->Absorb(loss);
  }
  return joined;
}

}  // namespace

bool IsSelected(const Reading& reading, const Loss& loss) {
  const storage::Selection& selection = reading.selection();
  return reading.window().Overlaps(loss.from_ns, loss.to_ns) &&
         (loss.category.empty() || selection.Takes(loss.category)) &&
         (loss.pid == 0 || storage::Selection::Allows(selection.pids, loss.pid));
}

absl::StatusOr<std::vector<Loss>> Losses(Reading& reading) {
  std::vector<Loss> losses = reading.source().info().losses;
  Cursor cursor(reading.source());
  for (const storage::BlockRef& ref : reading.source().blocks()) {
    if (!ref.has(storage::BlockSummary::kHasLosses) || !reading.Admits(ref) ||
        !reading.window().Overlaps(ref.summary.reach_ns, ref.summary.last_ns)) {
      continue;
    }
    ASSIGN_OR_RETURN(const bool loaded, reading.Load(ref, storage::BlockDecoder::kHead, cursor));
    if (loaded) std::ranges::move(cursor.block.head.losses, std::back_inserter(losses));
  }
  std::erase_if(losses, [&](const Loss& loss) {
    return !IsSelected(reading, loss) || loss.cause < Loss::kDropped ||
           loss.cause > Loss::kRingSetAside;
  });
  for (const auto& [ref, loss] : reading.notes().damage) losses.push_back(loss);
  return Join(std::move(losses));
}

absl::StatusOr<v1::Coverage> Coverage(Reading& reading) {
  ASSIGN_OR_RETURN(const std::vector<Loss> losses, Losses(reading));
  const storage::SessionInfo& info = reading.source().info();
  v1::Coverage coverage;
  coverage.set_start_unix_ns(info.start_wall_ns);
  coverage.set_from_ns(reading.window().Clip(0));
  coverage.set_to_ns(reading.window().Clip(info.end_ns));
  const Reading::Notes& notes = reading.notes();
  if (notes.device_clock_error_ns) coverage.set_device_clock_error_ns(*notes.device_clock_error_ns);
  coverage.set_device_clock_unbounded(notes.device_clock_unbounded);
  for (const std::string& host : notes.hosts) {
    if (coverage.hosts_size() < kMostHosts) coverage.add_hosts(ValidUtf8(host));
  }
  for (const Loss& loss : losses) {
    if (loss.is_gap()) {
      coverage.set_gaps(coverage.gaps() + 1);
    } else if (loss.cause == Loss::kEvicted) {
      coverage.set_evicted(coverage.evicted() + loss.records);
    } else {
      coverage.set_dropped(coverage.dropped() + loss.records);
    }
    v1::Loss& message = *coverage.add_losses();
    message.set_cause(static_cast<v1::Loss::Cause>(loss.cause));
    message.set_records(loss.records);
    message.set_from_ns(loss.from_ns);
    message.set_to_ns(loss.to_ns);
    message.set_pid(loss.pid);
    message.set_detail(ValidUtf8(loss.detail.substr(0, kLongestDetail)));
  }
  return coverage;
}

}  // namespace tracer::query
