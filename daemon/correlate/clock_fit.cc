#include "daemon/correlate/clock_fit.h"

#include <algorithm>
#include <cmath>

namespace tracer::daemon {
namespace {

// Ten times a cheap crystal's tolerance.
constexpr double kMostDrift = 1e-3;
constexpr int kSearchSteps = 48;

// Keeps the side of the convex hull that faces the line. `side` is 1 for lower bounds, else -1.
void KeepHull(std::vector<ClockBound>& points, double side) {
  // They come nearly in order, which is a merge's best case and quicksort's worst.
  if (!std::ranges::is_sorted(points, {}, &ClockBound::x))
    std::ranges::stable_sort(points, {}, &ClockBound::x);
  size_t kept = 0;
  for (const ClockBound point : points) {
    if (kept > 0 && points[kept - 1].x == point.x) {
      if (side * point.y <= side * points[kept - 1].y) continue;
      --kept;
    }
    for (; kept >= 2; --kept) {
      const ClockBound& a = points[kept - 2];
      const ClockBound& b = points[kept - 1];
      if (side * ((b.y - a.y) * (point.x - a.x) - (point.y - a.y) * (b.x - a.x)) > 0) break;
    }
    points[kept++] = point;
  }
  points.resize(kept);
}

// The offsets that a line of one slope may have.
struct Range {
  double low = -HUGE_VAL;
  double high = HUGE_VAL;

  Range(const ClockBounds& bounds, double slope) {
    for (const ClockBound& bound : bounds.lower) low = std::max(low, bound.y - slope * bound.x);
    for (const ClockBound& bound : bounds.upper) high = std::min(high, bound.y - slope * bound.x);
  }
  double width() const { return high - low; }
};

// The slope at which a concave function of it is largest, by ternary search.
double Peak(double low, double high, const auto& function) {
  for (int i = 0; i < kSearchSteps; ++i) {
    const double third = (high - low) / 3;
    if (function(low + third) < function(high - third)) {
      low += third;
    } else {
      high -= third;
    }
  }
  return low;
}

double FurthestSlope(const ClockBounds& bounds, double possible, double beyond) {
  for (int i = 0; i < kSearchSteps; ++i) {
    const double middle = (possible + beyond) / 2;
    (Range(bounds, middle).width() >= 0 ? possible : beyond) = middle;
  }
  return possible;
}

}  // namespace

void ClockBounds::Reduce() {
  KeepHull(lower, 1);
  KeepHull(upper, -1);
}

std::optional<ClockLine> FitClock(const ClockBounds& bounds, double from_x, double to_x) {
  const double widest =
      Peak(-kMostDrift, kMostDrift, [&](double slope) { return Range(bounds, slope).width(); });
  if (!(Range(bounds, widest).width() >= 0)) return std::nullopt;
  const double least = FurthestSlope(bounds, widest, -kMostDrift);
  const double most = FurthestSlope(bounds, widest, kMostDrift);
  // Drift is assumed only on evidence.
  ClockLine line{.slope = least <= 0 && most >= 0 ? 0 : (least + most) / 2};
  const Range range(bounds, line.slope);
  line.offset = (range.low + range.high) / 2;
  for (const double x : {from_x, to_x}) {
    const auto above = [&](double slope) {
      return Range(bounds, slope).high + slope * x - line.At(x);
    };
    const auto below = [&](double slope) {
      return line.At(x) - Range(bounds, slope).low - slope * x;
    };
    line.error =
        std::max({line.error, above(Peak(least, most, above)), below(Peak(least, most, below))});
  }
  return line;
}

double Shortfall(const ClockBounds& bounds, double slope) { return -Range(bounds, slope).width(); }

void DropOutliers(ClockBounds& bounds, double slope) {
  // Sweeps the offset upwards: a lower bound starts to hold, and an upper one stops.
  std::vector<std::pair<double, bool>> edges;
  for (const ClockBound& bound : bounds.lower) edges.emplace_back(bound.y - slope * bound.x, false);
  for (const ClockBound& bound : bounds.upper) edges.emplace_back(bound.y - slope * bound.x, true);
  std::ranges::sort(edges);
  size_t lower_met = 0;
  size_t upper_met = bounds.upper.size();
  size_t most_met = 0;
  double best = NAN;
  for (const auto& [offset, is_upper] : edges) {
    if (is_upper) {
      --upper_met;
    } else if (++lower_met + upper_met > most_met && upper_met != 0) {
      most_met = lower_met + upper_met;
      best = offset;
    }
  }
  std::erase_if(bounds.lower, [&](const ClockBound& b) { return !(b.y - slope * b.x <= best); });
  std::erase_if(bounds.upper, [&](const ClockBound& b) { return !(b.y - slope * b.x >= best); });
}

}  // namespace tracer::daemon
