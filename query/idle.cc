// Idle(): each device's busy time, and what the host did in the gaps.
#include "base/text.h"
#include "query/activity.h"
#include "query/coverage.h"
#include "query/messages.h"
#include "query/ordered_scan.h"
#include "query/responses.h"

namespace tracer::query {
namespace {

constexpr uint32_t kMostBins = 2000;
constexpr size_t kMostCauses = 20;
constexpr size_t kMostLongest = 5;
constexpr size_t kProbesAtOnce = 1 << 19;

// Of intervals that come in order of their start.
struct Union {
  // Returns where the part that is new begins.
  int64_t Add(int64_t from_ns, int64_t to_ns) {
    from_ns = std::max(from_ns, until_ns);
    until_ns = std::max(to_ns, from_ns);
    ns += until_ns - from_ns;
    return from_ns;
  }

  int64_t until_ns = -storage::kMaxTimeNs;
  int64_t ns = 0;
};

struct Gap {
  int64_t from_ns;
  int64_t to_ns;
  std::optional<int32_t> tid;  // that launched the next work
  int64_t launch_ns;
};

class DeviceUse {
 public:
  DeviceUse(const Origin& origin, const storage::Device& device, storage::Window window,
            uint32_t bins)
      : stream_(origin.stream), window_(window), bins_(bins) {
    const storage::Name& name = origin.block.head.names[device.name];
    *message_.mutable_process() = ToMessage(origin.block.head.process);
    message_.set_runtime(ValidUtf8(name.category));
    message_.set_name(ValidUtf8(name.name));
    message_.set_index(device.index);
  }

  // With `from_the_start`, the time before the first work is a gap too.
  void Add(const Event& event, bool from_the_start, std::vector<Probe>& probes) {
    const int64_t from_ns = window_.Clip(event.ts_ns);
    const int64_t to_ns = window_.Clip(event.end_ns());
    if (busy_.until_ns == -storage::kMaxTimeNs)
      message_.set_from_ns(busy_.until_ns = from_the_start ? window_.from_ns : from_ns);
    const storage::Launch& launch = event.device->launch;
    last_tid_ = launch.path == 0 ? std::nullopt : std::optional(launch.tid);
    AddGap({busy_.until_ns, from_ns, last_tid_, launch.ns}, probes);
    AddToBins(busy_.Add(from_ns, to_ns), to_ns);
    (WorkOf(*event.device) == v1::Event::KERNEL ? kernels_ : transfers_).Add(from_ns, to_ns);
  }

  void Close(bool to_the_end, std::vector<Probe>& probes) {
    message_.set_to_ns(to_the_end ? window_.to_ns : busy_.until_ns);
    AddGap({busy_.until_ns, message_.to_ns(), last_tid_, message_.to_ns()}, probes);
    causes_of_longest_.resize(longest_.size());
    for (size_t i = 0; i < longest_.size(); ++i)
      Explain(longest_[i], causes_of_longest_[i], probes);
  }

  // Once the probes have been answered.
  const v1::IdleResponse::Device& Finish() {
    message_.set_busy_ns(busy_.ns);
    message_.set_idle_ns(message_.to_ns() - message_.from_ns() - busy_.ns);
    message_.set_kernel_ns(kernels_.ns);
    message_.set_transfer_ns(transfers_.ns);
    *message_.mutable_causes() = Largest(causes_, kMostCauses);
    message_.mutable_busy_by_bin_ns()->Assign(bins_.begin(), bins_.end());
    for (size_t i = 0; i < longest_.size(); ++i) {
      v1::IdleResponse::Gap& gap = *message_.add_longest();
      gap.set_ts_ns(longest_[i].from_ns);
      gap.set_dur_ns(longest_[i].to_ns - longest_[i].from_ns);
      for (const v1::Activity& cause : Largest(causes_of_longest_[i], 1))
        *gap.mutable_cause() = cause;
    }
    return message_;
  }

 private:
  void AddGap(const Gap& gap, std::vector<Probe>& probes) {
    if (gap.to_ns <= gap.from_ns) return;
    message_.set_gap_count(message_.gap_count() + 1);
    Explain(gap, causes_, probes);
    const auto length = [](const Gap& of) { return of.to_ns - of.from_ns; };
    longest_.insert(std::ranges::upper_bound(longest_, length(gap), std::greater(), length), gap);
    if (longest_.size() > kMostLongest) longest_.pop_back();
  }

  void Explain(const Gap& gap, Activities& causes, std::vector<Probe>& probes) const {
    const int64_t launch_ns =
        gap.tid ? std::clamp(gap.launch_ns, gap.from_ns, gap.to_ns) : gap.from_ns;
    causes[{gap.tid ? v1::Activity::LAUNCHED : v1::Activity::UNKNOWN, "", ""}] +=
        gap.to_ns - launch_ns;
    if (gap.tid && launch_ns > gap.from_ns)
      probes.push_back({stream_, *gap.tid, gap.from_ns, launch_ns, &causes});
  }

  void AddToBins(int64_t from_ns, int64_t to_ns) {
    if (bins_.empty() || to_ns <= from_ns) return;
    const __int128 length = window_.to_ns - window_.from_ns;
    const auto edge = [&](size_t bin) {
      return window_.from_ns + static_cast<int64_t>(length * bin / bins_.size());
    };
    for (size_t bin = (from_ns - window_.from_ns) * __int128{bins_.size()} / length;
         from_ns < to_ns; ++bin) {
      const int64_t until_ns = std::clamp(edge(bin + 1), from_ns, to_ns);
      bins_[bin] += until_ns - std::exchange(from_ns, until_ns);
    }
  }

  uint64_t stream_;
  storage::Window window_;
  v1::IdleResponse::Device message_;
  Union busy_;
  Union kernels_;
  Union transfers_;
  std::vector<int64_t> bins_;
  std::optional<int32_t> last_tid_;
  Activities causes_;
  std::vector<Gap> longest_;
  std::vector<Activities> causes_of_longest_;
};

EventFilter RealWork(const storage::Block::Head& head) {
  if (head.devices.empty()) return nullptr;
  return [](const Event& event) {
    return event.device != nullptr && event.has_duration() &&
           WorkOf(*event.device) != v1::Event::OTHER;
  };
}

}  // namespace

absl::Status Idle(const storage::Source& source, const v1::IdleRequest& request,
                  const Sink<v1::IdleResponse>& sink) {
  if (request.bins() > kMostBins) return absl::InvalidArgumentError("bins is over 2,000.");
  Responses responses(sink);
  Reading reading(source, responses.AsProgress());
  RETURN_IF_ERROR(reading.SetScope(request.scope()));
  const storage::Window asked = reading.window();
  const storage::Window window{asked.Clip(0), asked.Clip(source.info().end_ns)};

  std::map<std::tuple<int32_t, uint64_t, std::string, std::string, uint32_t>, DeviceUse> uses;
  std::vector<Probe> probes;
  DeviceUse* use = nullptr;
  std::pair<uint64_t, uint32_t> use_is_of;
  const auto add = [&](const Origin& origin, const Event& event) {
    if (const std::pair of(origin.serial, event.device->device);
        std::exchange(use_is_of, of) != of) {
      const storage::Block::Head& head = origin.block.head;
      const storage::Device& device = head.devices[event.device->device];
      const storage::Name& name = head.names[device.name];
      use = &uses.try_emplace(
                     {head.process.pid, origin.stream, name.category, name.name, device.index},
                     origin, device, window, request.bins())
                 .first->second;
    }
    use->Add(event, asked.from_ns > 0, probes);
    return probes.size() < kProbesAtOnce ? absl::OkStatus()
                                         : AddActivities(reading, std::exchange(probes, {}));
  };
  RETURN_IF_ERROR(ScanInOrder(reading, RealWork, add, storage::BlockDecoder::kRows));
  for (auto& [key, device] : uses) device.Close(asked.to_ns != storage::kMaxTimeNs, probes);
  RETURN_IF_ERROR(AddActivities(reading, std::move(probes)));
  for (auto& [key, device] : uses)
    RETURN_IF_ERROR(responses.Added(*responses.next().add_devices() = device.Finish()));
  return responses.Finish(Coverage(reading));
}

}  // namespace tracer::query
