// Profile(): each name's durations, with how far their means can be trusted.
#include <array>
#include <cmath>

#include "absl/container/node_hash_map.h"
#include "base/text.h"
#include "query/coverage.h"
#include "query/events.h"
#include "query/histogram.h"
#include "query/responses.h"

namespace tracer::query {
namespace {

constexpr uint32_t kMostSkipped = 10'000;
// Neighbours in time are alike, so the scatter between slices of the window bounds the error too.
constexpr size_t kSlices = 16;
constexpr double kLeastSlices = 4;

using Counts = std::array<uint64_t, kSlices>;

struct Mean {
  void Add(size_t slice, double value) {
    sums[slice] += value;
    squares += value * value;
  }

  void Merge(const Mean& other) {
    for (size_t i = 0; i < kSlices; ++i) sums[i] += other.sums[i];
    squares += other.squares;
  }

  // The mean and its standard error.
  std::pair<double, double> Estimate(const Counts& counts, double count) const {
    double mean = 0;
    for (const double sum : sums) mean += sum / count;
    const double alone = count < 2 ? 0 : std::max(squares / count - mean * mean, 0.0) / (count - 1);
    double between = 0;
    for (size_t i = 0; i < kSlices; ++i)
      between += std::pow((sums[i] - static_cast<double>(counts[i]) * mean) / count, 2);
    const auto used = static_cast<double>(kSlices - std::ranges::count(counts, 0));
    return {mean,
            std::sqrt(std::max(alone, used < kLeastSlices ? 0 : between * used / (used - 1)))};
  }

  std::array<double, kSlices> sums{};
  double squares = 0;
};

struct Instance {
  int64_t ts_ns;
  int64_t dur_ns;
  size_t slice;

  auto operator<=>(const Instance&) const = default;
};

struct Durations {
  using Earliest = std::vector<Instance>;  // a heap

  void Add(const Instance& instance) {
    ++counts[instance.slice];
    plain.Add(instance.slice, static_cast<double>(instance.dur_ns));
    logs.Add(instance.slice, std::log(static_cast<float>(instance.dur_ns + 1)));
    histogram.Add(instance.dur_ns);
  }

  // Holds the first few back, since blocks come in no order.
  void Offer(const Instance& instance, Earliest& held, size_t skipped) {
    if (held.size() == skipped && (skipped == 0 || instance > held.front())) return Add(instance);
    held.push_back(instance);
    std::ranges::push_heap(held);
    if (held.size() <= skipped) return;
    std::ranges::pop_heap(held);
    Add(held.back());
    held.pop_back();
  }

  void Merge(const Durations& other, size_t skipped) {
    for (size_t i = 0; i < kSlices; ++i) counts[i] += other.counts[i];
    plain.Merge(other.plain);
    logs.Merge(other.logs);
    histogram.Merge(other.histogram);
    for (const auto& [stream, held] : other.earliest) {
      for (const Instance& instance : held) Offer(instance, earliest[stream], skipped);
    }
  }

  void Fill(v1::Sample& sample) const {
    for (const uint64_t count : counts) sample.set_count(sample.count() + count);
    if (sample.count() == 0) return;
    const auto [mean, error] = plain.Estimate(counts, static_cast<double>(sample.count()));
    const auto [mean_log, log_error] = logs.Estimate(counts, static_cast<double>(sample.count()));
    sample.set_mean_ns(mean);
    sample.set_mean_error_ns(error);
    sample.set_mean_log(mean_log);
    sample.set_mean_log_error(log_error);
    sample.set_p50_ns(static_cast<int64_t>(histogram.Percentile(50, sample.count())));
    sample.set_p99_ns(static_cast<int64_t>(histogram.Percentile(99, sample.count())));
  }

  Counts counts{};
  Mean plain;
  Mean logs;
  Histogram histogram;
  std::map<uint64_t, Earliest> earliest;  // by stream
};

using Key = std::tuple<v1::Event::Kind, std::string, std::string>;
using Table = absl::node_hash_map<Key, Durations>;

// From the first selected record in the window to the last.
absl::StatusOr<storage::Window> Extent(Reading& reading) {
  storage::Window extent{storage::kMaxTimeNs, -storage::kMaxTimeNs};
  Cursor cursor(reading.source());
  for (const storage::BlockRef& ref : reading.source().blocks()) {
    if (!reading.Reaches(ref)) continue;
    if (!reading.selection().TakesAllProcesses()) {
      ASSIGN_OR_RETURN(const bool selected,
                       reading.Load(ref, storage::BlockDecoder::kHead, cursor));
      if (!selected) continue;
    }
    extent = {std::min(extent.from_ns, reading.window().Clip(ref.summary.first_ns)),
              std::max(extent.to_ns, reading.window().Clip(ref.summary.last_ns))};
  }
  return extent;
}

void AddBlock(Reading& reading, Cursor& cursor, const v1::ProfileRequest& request,
              storage::Window extent, Table& table) {
  const double slices_per_ns =
      kSlices / (static_cast<double>(extent.to_ns) - static_cast<double>(extent.from_ns) + 1);
  const int64_t earliest_ns =
      request.warm_up().ns() == 0 ? -storage::kMaxTimeNs : extent.from_ns + request.warm_up().ns();
  const size_t skipped = request.warm_up().instances();
  cursor.selected = Named(cursor, request.names());
  std::vector<std::pair<Durations*, Durations::Earliest*>> rows(2 * cursor.selected.size());
  ForEachEvent(reading, cursor, [&](const Event& event) {
    if (!event.has_duration()) return;
    auto& [row, held] = rows[2 * event.name + (event.device == nullptr ? 0 : 1)];
    if (row == nullptr) [[unlikely]] {
      const storage::Name& name = cursor.block.head.names[event.name];
      row = &table[{event.kind, name.category, name.name}];
      held = &row->earliest[skipped == 0 ? 0 : cursor.ref->summary.stream];
    }
    const auto slice = static_cast<int64_t>(
        static_cast<double>(extent.Clip(event.ts_ns) - extent.from_ns) * slices_per_ns);
    if (event.ts_ns >= earliest_ns)
      row->Offer({event.ts_ns, event.dur_ns, std::min<size_t>(slice, kSlices - 1)}, *held, skipped);
  });
}

}  // namespace

absl::Status Profile(const storage::Source& source, const v1::ProfileRequest& request,
                     const Sink<v1::ProfileResponse>& sink) {
  const v1::WarmUp& warm_up = request.warm_up();
  if (warm_up.instances() > kMostSkipped || warm_up.ns() < 0 ||
      warm_up.ns() > storage::kMaxTimeNs) {
    return absl::InvalidArgumentError(
        "the warm-up must be a duration, or at most 10,000 instances.");
  }
  Responses responses(sink);
  Reading reading(source, responses.AsProgress());
  RETURN_IF_ERROR(reading.SetScope(request.scope()));
  ASSIGN_OR_RETURN(const storage::Window extent, Extent(reading));
  std::array<Table, Reading::kMostWorkers> tables;
  RETURN_IF_ERROR(reading.ForEachBlock([&](size_t worker, Cursor& cursor) {
    AddBlock(reading, cursor, request, extent, tables[worker]);
  }));
  for (Table& other : std::span(tables).subspan(1)) {
    for (const auto& [key, durations] : std::exchange(other, {}))
      tables[0][key].Merge(durations, warm_up.instances());
  }
  for (const auto& [key, durations] : tables[0]) {
    v1::ProfileResponse::Row& row = *responses.next().add_rows();
    row.set_kind(std::get<0>(key));
    row.set_category(ValidUtf8(std::get<1>(key)));
    row.set_name(ValidUtf8(std::get<2>(key)));
    durations.Fill(*row.mutable_sample());
    RETURN_IF_ERROR(responses.Added(row));
  }
  return responses.Finish(Coverage(reading));
}

}  // namespace tracer::query
