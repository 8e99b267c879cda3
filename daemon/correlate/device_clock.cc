#include "daemon/correlate/device_clock.h"

#include <algorithm>
#include <cmath>
#include <map>

namespace tracer::daemon {
namespace {

using storage::DeviceEvent;

// Drift itself changes with temperature, so older bounds would mislead.
constexpr double kHistoryNs = 10e9;
constexpr int64_t kHistorySlots = 12;
// Until the bounds reach this far back, they say little of the drift.
constexpr double kYoungNs = 1.5e9;
constexpr int64_t kGoodEnoughNs = 1000;
constexpr double kMostSkewNs = 500e3;

// Keeps the tightest bound of each slot of time. `side` is 1 for lower bounds, else -1.
std::vector<ClockBound> Thin(const std::vector<ClockBound>& bounds, double side, double slope,
                             int64_t origin_ns) {
  std::map<double, ClockBound> tightest;
  auto last = tightest.end();
  for (const ClockBound& bound : bounds) {
    const double place = (static_cast<double>(origin_ns) + bound.x) * (kHistorySlots / kHistoryNs);
    if (last == tightest.end() || !(last->first <= place && place < last->first + 1))
      last = tightest.try_emplace(std::floor(place), bound).first;
    ClockBound& kept = last->second;
    if (side * (bound.y - kept.y - slope * (bound.x - kept.x)) > 0) kept = bound;
  }
  while (std::ssize(tightest) > kHistorySlots) tightest.erase(tightest.begin());
  std::vector<ClockBound> thinned;
  thinned.reserve(tightest.size());
  for (const auto& [slot, bound] : tightest) thinned.push_back(bound);
  return thinned;
}

void Append(std::vector<ClockBound>& to, const std::vector<ClockBound>& more) {
  to.insert(to.end(), more.begin(), more.end());
}

}  // namespace

uint64_t DeviceClock::Unwrap(uint64_t tick, int64_t ns) const {
  if (mask_ == UINT64_MAX) return tick;
  const double ticks = static_cast<double>(ns - origin_ns_) / nominal_ns_per_tick_;
  const uint64_t latest = origin_tick_ + std::llround(std::clamp(ticks, -1e18, 1e18)) + mask_ / 4;
  return latest - ((latest - tick) & mask_);
}

ClockBound DeviceClock::Bound(uint64_t tick, int64_t ns) const {
  const double x =
      static_cast<double>(static_cast<int64_t>(tick - origin_tick_)) * nominal_ns_per_tick_;
  return {x, static_cast<double>(ns - origin_ns_) - x};
}

std::optional<ClockLine> DeviceClock::Fit(const ClockBounds& bounds, double from_x, double to_x) {
  const auto fit = [&](const ClockBounds& chosen) -> std::optional<ClockLine> {
    if (chosen.lower.empty() || chosen.upper.empty()) return std::nullopt;
    ClockBounds hull = chosen;
    hull.Reduce();
    std::optional<ClockLine> line = FitClock(hull, from_x, to_x);
    if (!line) return line;
    const double oldest_x = std::min(hull.lower.front().x, hull.upper.front().x);
    line->is_young = to_x - oldest_x < kYoungNs;
    line->hindsight_error =
        FitClock(hull, std::max(oldest_x, to_x - storage::Device::kHindsightNs), to_x)->error;
    history_ = {Thin(chosen.lower, 1, line->slope, origin_ns_),
                Thin(chosen.upper, -1, line->slope, origin_ns_)};
    return line;
  };
  ClockBounds all = history_;
  Append(all.lower, bounds.lower);
  Append(all.upper, bounds.upper);
  if (auto line = fit(all)) return line;
  // Either the clock has jumped, or some stamps are wrong. The majority decides.
  constexpr size_t kEnoughToBelieve = 2 * kHistorySlots;
  if (bounds.lower.size() + bounds.upper.size() >= kEnoughToBelieve) {
    if (auto line = fit(bounds)) return line;
  }
  ClockBounds majority = all;
  DropOutliers(majority, slope_);
  // Where it is the samples that are outvoted, the runtime's stamps are a little early as a whole.
  const double shortfall = Shortfall(all, slope_);
  if (majority.upper.size() == all.upper.size() || !(shortfall < kMostSkewNs)) return fit(majority);
  for (ClockBound& bound : all.upper) bound.y += shortfall + kGoodEnoughNs;
  std::optional<ClockLine> line = fit(all);
  if (line) line->error = line->hindsight_error = line->error + shortfall;
  return line;
}

void DeviceClock::MoveOrigin(uint64_t tick, int64_t ns) {
  const ClockBound shift = Bound(tick, ns);
  for (std::vector<ClockBound>* side : {&history_.lower, &history_.upper}) {
    for (ClockBound& bound : *side) bound = {bound.x - shift.x, bound.y - shift.y};
    std::erase_if(*side, [](const ClockBound& bound) { return !(std::abs(bound.x) < kHistoryNs); });
  }
  has_origin_ = true;
  origin_tick_ = tick;
  origin_ns_ = ns;
}

void DeviceClock::Map(const abi::DeviceEntry& entry, std::span<const ClockSample> samples,
                      std::span<DeviceEvent* const> events, storage::Device& device) {
  nominal_ns_per_tick_ =
      entry.ticks_per_second == 0 ? 1 : 1e9 / static_cast<double>(entry.ticks_per_second);
  mask_ = entry.valid_bits - 1 < 63 ? (uint64_t{1} << entry.valid_bits) - 1 : UINT64_MAX;
  // A tick is a span of time, and host times are rounded.
  const auto slack_ns = static_cast<int64_t>(nominal_ns_per_tick_) + 1;
  ClockBounds bounds;
  for (auto* side : {&bounds.lower, &bounds.upper}) side->reserve(samples.size() + events.size());
  std::pair<uint64_t, int64_t> newest{origin_tick_, origin_ns_};
  const auto add_upper = [&](uint64_t tick, int64_t ns) {
    if (!has_origin_) MoveOrigin(tick, ns);
    newest = {Unwrap(tick, ns), ns};
    bounds.upper.push_back(Bound(newest.first, ns + slack_ns));
    return newest.first;
  };
  for (const ClockSample& sample : samples) {
    if (sample.before_ns > sample.after_ns) continue;
    const uint64_t tick = add_upper(sample.tick, sample.after_ns);
    bounds.lower.push_back(Bound(tick, sample.before_ns - slack_ns));
  }
  double from_x = HUGE_VAL;
  double to_x = -HUGE_VAL;
  for (DeviceEvent* event : events) {
    const uint64_t length = (event->end_tick - event->start_tick) & mask_;
    if ((event->start_tick == 0 && event->end_tick == 0) || length > mask_ / 2) {
      event->flags |= DeviceEvent::kImpossible;
      continue;
    }
    const uint64_t end = add_upper(event->end_tick, event->recorded_ns);
    const uint64_t start = end - length;
    for (uint64_t* tick : {&event->queued_tick, &event->submitted_tick}) {
      const uint64_t wait = (event->start_tick - *tick) & mask_;
      *tick = *tick == 0 || wait > mask_ / 2 ? start : start - wait;
    }
    event->start_tick = start;
    event->end_tick = end;
    if (event->launch.path != 0) {
      bounds.lower.push_back(Bound(event->queued_tick, event->launch.ns));
    }
    from_x = std::min(from_x, Bound(start, 0).x);
    to_x = std::max(to_x, Bound(end, 0).x);
  }
  if (from_x > to_x) from_x = to_x = Bound(newest.first, 0).x;

  // With bounds on one side only, work is taken to be reported at once, and the error is unknown.
  ClockLine line{HUGE_VAL, slope_, -1, -1};
  for (const ClockBound& bound : bounds.upper) {
    line.offset = std::min(line.offset, bound.y - slope_ * bound.x - static_cast<double>(slack_ns));
  }
  if (bounds.upper.empty()) line.offset = 0;
  if (const std::optional<ClockLine> fitted = Fit(bounds, from_x, to_x)) {
    line = *fitted;
    // However well the line is known, a stamp may have been taken anywhere within its tick.
    for (double* error : {&line.error, &line.hindsight_error})
      *error += static_cast<double>(slack_ns);
  }

  slope_ = line.slope;
  device.tick = origin_tick_;
  device.ns_per_tick = nominal_ns_per_tick_ * (1 + line.slope);
  device.ns = std::clamp<int64_t>(origin_ns_ + std::llround(std::clamp(line.offset, -1e18, 1e18)),
                                  -storage::kMaxTimeNs, storage::kMaxTimeNs);
  device.drift = -line.slope;
  device.error_ns = std::llround(std::fmin(std::ceil(line.error), 1e18));
  device.hindsight_error_ns = std::llround(std::fmin(std::ceil(line.hindsight_error), 1e18));
  device.provisional =
      line.is_young && device.error_ns > kGoodEnoughNs && device.error_ns < kHistoryNs;
  for (DeviceEvent* event : events) {
    const int64_t earliest_ns =
        event->launch.path != 0 ? event->launch.ns : -storage::kMaxTimeNs / 2;
    if (device.ToNs(event->start_tick) < earliest_ns ||
        device.ToNs(event->end_tick) > event->recorded_ns + 2 * slack_ns) {
      event->flags |= DeviceEvent::kImpossible;
    } else {
      newest.first = event->end_tick;
    }
  }
  // The newest stamp may be a wild one, which would make a poor origin.
  const int64_t mapped_ns = device.ToNs(newest.first);
  if (has_origin_ && static_cast<double>(std::abs(mapped_ns - newest.second)) < kHistoryNs) {
    MoveOrigin(newest.first, mapped_ns);
  }
}

}  // namespace tracer::daemon
