#include "query/totals.h"

namespace tracer::query {

void Totals::AddDeviceFacts(const Event& event) {
  if (event.device->launch.path != 0) {
    const int64_t delay = std::max<int64_t>(event.ts_ns - event.device->launch.ns, 0);
    ++launches;
    delay_ns += static_cast<double>(delay);
    max_delay_ns = std::max(max_delay_ns, delay);
  }
  const v1::Event::Work work = WorkOf(*event.device);
  if ((work != v1::Event::COPY && work != v1::Event::FILL) || event.device->status != 0) return;
  const std::optional<storage::Arg> size = FindArg(event, "bytes");
  if (!size || (size->type != storage::Arg::kInt && size->type != storage::Arg::kUint)) return;
  bytes += size->bits;
  transfer_ns += static_cast<double>(event.dur_ns);
}

void Totals::Keep(const Instance& instance, size_t most) {
  slowest.push_back(instance);
  std::ranges::push_heap(slowest, std::greater());
  if (slowest.size() <= most) return;
  std::ranges::pop_heap(slowest, std::greater());
  slowest.pop_back();
}

void Totals::Merge(const Totals& other, size_t most_slowest) {
  count += other.count;
  unfinished += other.unfinished;
  max_ns = std::max(max_ns, other.max_ns);
  total_ns += other.total_ns;
  self_ns += other.self_ns;
  whole_ns += other.whole_ns;
  durations.Merge(other.durations);
  for (const Instance& instance : other.slowest) Offer(instance, most_slowest);
  device_ns += other.device_ns;
  launches += other.launches;
  delay_ns += other.delay_ns;
  max_delay_ns = std::max(max_delay_ns, other.max_delay_ns);
  bytes += other.bytes;
  transfer_ns += other.transfer_ns;
}

void Totals::Fill(v1::StatsRow& row, bool with_histogram) const {
  const auto percentile = [this](unsigned percent) {
    return std::min(static_cast<int64_t>(durations.Percentile(percent, count)), max_ns);
  };
  row.set_count(count);
  row.set_unfinished(unfinished);
  row.set_total_ns(Narrow(total_ns));
  row.set_self_ns(Narrow(self_ns));
  if (count == 0) return;
  row.set_mean_ns(static_cast<double>(whole_ns) / static_cast<double>(count));
  row.set_max_ns(max_ns);
  row.set_p50_ns(percentile(50));
  row.set_p99_ns(percentile(99));
  if (launches != 0) {
    row.set_mean_launch_delay_ns(delay_ns / static_cast<double>(launches));
    row.set_max_launch_delay_ns(max_delay_ns);
  }
  if (bytes != 0) row.set_bytes(bytes);
  if (transfer_ns > 0) row.set_bytes_per_second(static_cast<double>(bytes) / transfer_ns * 1e9);
  std::vector<Instance> sorted = slowest;
  std::ranges::sort(sorted, std::greater());
  for (const Instance& instance : sorted) {
    v1::StatsRow::Instance& message = *row.add_slowest();
    message.set_ts_ns(instance.ts_ns);
    message.set_dur_ns(instance.dur_ns);
    message.set_pid(instance.pid);
    message.set_tid(instance.tid);
  }
  if (!with_histogram) return;
  durations.ForEachQuarter([&row](uint64_t from_ns, uint64_t in_bucket) {
    v1::StatsRow::Bucket& bucket = *row.add_histogram();
    bucket.set_from_ns(static_cast<int64_t>(from_ns));
    bucket.set_count(in_bucket);
  });
}

}  // namespace tracer::query
