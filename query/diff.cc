// Diff(): whether durations have changed by more than their noise. docs/questions.md gives the
// rules.
#include <cmath>
#include <map>
#include <numbers>

#include "base/text.h"
#include "query/responses.h"

namespace tracer::query {
namespace {

using Response = v1::DiffResponse;
using Row = Response::Row;

constexpr double kDefaultThreshold = 0.05;
constexpr double kFalseAlarms = 0.01;  // for a whole comparison
constexpr uint64_t kLeastSamples = 5;
constexpr double kLeastChangeNs = 50;  // a few clock reads
constexpr double kMostNoise = 0.2;

// How many standard errors a normal variable exceeds with that chance.
double Quantile(double chance) {
  double low = 0;
  for (double step = 8; step > 1e-3; step /= 2) {
    if (std::erfc((low + step) / std::numbers::sqrt2) / 2 > chance) low += step;
  }
  return low;
}

// Both are logarithms of ratios.
struct Change {
  double size;
  double noise;

  bool Exceeds(double threshold) const { return size > std::log1p(threshold) && size > noise; }
};

void Judge(Row& row, double threshold, double errors) {
  if (!row.has_base() || !row.has_changed())
    return row.set_verdict(row.has_base() ? Response::VANISHED : Response::NEW);
  const v1::Sample& base = row.base();
  const v1::Sample& changed = row.changed();
  const uint64_t count = std::min(base.count(), changed.count());
  row.set_verdict(Response::OPEN);
  if (count == 0) return;
  errors *= 1 + (errors * errors + 1) /
                    (4 * std::max(static_cast<double>(count) - 1, 1.0));  // towards Student's t
  // The geometric mean shrugs off a stray outlier, and the mean sees a tail that has grown.
  const Change typical{changed.mean_log() - base.mean_log(),
                       errors * std::hypot(base.mean_log_error(), changed.mean_log_error())};
  const Change mean{std::log((changed.mean_ns() + 1) / (base.mean_ns() + 1)),
                    errors * std::hypot(base.mean_error_ns() / (base.mean_ns() + 1),
                                        changed.mean_error_ns() / (changed.mean_ns() + 1))};
  const bool by_mean = !typical.Exceeds(threshold) && mean.Exceeds(threshold);
  const Change& change = by_mean ? mean : typical;
  row.set_change(std::expm1(change.size));
  if (count < kLeastSamples) return;
  row.set_noise(std::expm1(change.noise));
  const bool is_tiny =
      std::abs(row.change()) * (by_mean ? base.mean_ns() : std::exp(base.mean_log())) <
      kLeastChangeNs;
  if (!is_tiny && change.Exceeds(threshold)) {
    row.set_verdict(Response::SLOWER);
  } else if (!is_tiny && Change{-change.size, change.noise}.Exceeds(threshold)) {
    row.set_verdict(Response::FASTER);
  } else if ((is_tiny || row.change() <= threshold) &&
             row.noise() <= std::max(kMostNoise, threshold)) {
    row.set_verdict(Response::SAME);
  }
}

double TotalNs(const v1::Sample& sample) {
  return sample.mean_ns() * static_cast<double>(sample.count());
}

double AddedNs(const Row& row) {
  return row.has_change()
             ? row.change() * row.base().mean_ns() * static_cast<double>(row.changed().count())
             : TotalNs(row.changed()) - TotalNs(row.base());
}

std::pair<Response::Verdict, std::string> Conclude(const std::vector<Row>& rows, bool base_lost,
                                                   bool changed_lost, double threshold) {
  if (base_lost || changed_lost)
    return {Response::OPEN,
            absl::StrCat("the ", base_lost ? "base" : "new trace", " has losses in its window")};
  const auto count = [&rows](Response::Verdict verdict) {
    return static_cast<uint64_t>(std::ranges::count(rows, verdict, &Row::verdict));
  };
  if (count(Response::SLOWER) != 0)
    return {Response::SLOWER,
            FormatCount(count(Response::SLOWER), "name is slower", "names are slower")};
  const uint64_t judged = count(Response::SAME) + count(Response::FASTER);
  if (judged == 0) return {Response::OPEN, "no name has enough samples on both sides"};
  double largest_ns = 0;
  for (const Row& row : rows) largest_ns = std::max(largest_ns, TotalNs(row.base()));
  for (const Row& row : rows) {
    if (row.verdict() == Response::OPEN && row.has_change() &&
        AddedNs(row) > threshold * largest_ns) {
      return {Response::OPEN,
              absl::StrCat("\"", row.name(), "\" looks slower, but has too few samples to tell")};
    }
  }
  return {
      Response::SAME,
      absl::StrFormat(
          "of %s judged, none is over %g%% slower; %d more have too few samples for their noise",
          FormatCount(judged, "name", "names"), threshold * 100, count(Response::OPEN))};
}

}  // namespace

absl::Status Diff(const v1::ProfileResponse& base, const v1::ProfileResponse& changed,
                  const v1::DiffRequest& request, const Sink<Response>& sink) {
  const double threshold = request.has_threshold() ? request.threshold() : kDefaultThreshold;
  if (!(threshold >= 0)) return absl::InvalidArgumentError("the threshold must be 0 or more.");
  std::map<std::tuple<int, std::string_view, std::string_view>, size_t> places;
  std::vector<Row> rows;
  for (const v1::ProfileResponse* side : {&base, &changed}) {
    for (const v1::ProfileResponse::Row& given : side->rows()) {
      const auto [place, is_new] =
          places.try_emplace({given.kind(), given.category(), given.name()}, rows.size());
      Row& row = is_new ? rows.emplace_back() : rows[place->second];
      row.set_kind(given.kind());
      row.set_category(given.category());
      row.set_name(given.name());
      *(side == &base ? row.mutable_base() : row.mutable_changed()) = given.sample();
    }
  }
  const double errors =
      Quantile(kFalseAlarms / (2 * std::max(static_cast<double>(rows.size()), 1.0)));
  for (Row& row : rows) Judge(row, threshold, errors);
  std::ranges::sort(rows, {}, [](const Row& row) {
    return std::tuple(row.verdict() != Response::SLOWER, row.verdict() == Response::SAME,
                      -std::abs(AddedNs(row)), std::string_view(row.name()));
  });
  Responses responses(sink);
  for (const Row& row : rows) RETURN_IF_ERROR(responses.Added(*responses.next().add_rows() = row));
  const auto [verdict, reason] = Conclude(rows, base.coverage().losses_size() != 0,
                                          changed.coverage().losses_size() != 0, threshold);
  responses.next().set_verdict(verdict);
  responses.next().set_reason(reason);
  *responses.next().mutable_base_coverage() = base.coverage();
  return responses.Finish(changed.coverage());
}

}  // namespace tracer::query
