// Fits a line through what is known of a device's clock: that certain of its ticks came after one
// host time, and others before one.
#ifndef DAEMON_CORRELATE_CLOCK_FIT_H_
#define DAEMON_CORRELATE_CLOCK_FIT_H_

#include <optional>
#include <vector>

namespace tracer::daemon {

struct ClockBound {
  double x;  // the device's time at its nominal rate, in ns
  double y;  // the host's time minus x

  void Fields(auto& io) { io(x, y); }
};

struct ClockBounds {
  std::vector<ClockBound> lower;  // the line passes above these
  std::vector<ClockBound> upper;

  // Sorts them, and drops those that can never be the tightest.
  void Reduce();

  void Fields(auto& io) { io(lower, upper); }
};

struct ClockLine {
  double offset;
  double slope;
  double error;  // over the range that was asked for
  // For the caller to fill in.
  double hindsight_error;
  bool is_young;

  double At(double x) const { return offset + slope * x; }
};

// Requires reduced bounds, some of each kind. Nothing if no plausible line meets them all.
std::optional<ClockLine> FitClock(const ClockBounds& bounds, double from_x, double to_x);

// By how much the upper bounds would have to rise for a line of this slope to meet them all.
double Shortfall(const ClockBounds& bounds, double slope);

// Drops the fewest bounds that let a line of about this slope meet the rest. Leaves some of each
// kind, or nothing.
void DropOutliers(ClockBounds& bounds, double slope);

}  // namespace tracer::daemon

#endif  // DAEMON_CORRELATE_CLOCK_FIT_H_
