// Writes a .pftrace file: threads, device queues, counters, arrows and losses.
#include <map>

#include "absl/hash/hash.h"
#include "query/coverage.h"
#include "query/exports.h"
#include "query/ordered_scan.h"
#include "query/perfetto_tracks.h"
#include "query/shown_pids.h"

namespace tracer::query {
namespace {

using storage::Arg;

constexpr size_t kMostRemembered = 1 << 16;

class Timeline {
 public:
  void Add(const Origin& origin, const Event& event);
  void AddLosses(const std::vector<storage::Loss>& losses);
  void Finish();

  std::string& bytes() { return packets_.bytes(); }

 private:
  struct Thread {
    NestingTrack track;
    SiblingTracks overlapping;
    std::string name;
    int32_t shown_tid;
  };
  struct Process {
    uint64_t track;
    int32_t shown_pid;
    bool has_own_tids;
    absl::flat_hash_map<int32_t, Thread> threads;
    absl::flat_hash_map<std::string, uint64_t> counters;
    std::map<std::string, SiblingTracks> async;
    std::map<std::tuple<std::string, uint32_t, uint32_t>, SiblingTracks> queues;
  };

  Process& ProcessOf(const Origin& origin);
  Thread& ThreadOf(Process& process, int32_t tid, const std::string* name);
  void Start(PerfettoPackets::Type type, uint64_t track, const Origin& origin, const Event& event);
  void End(uint64_t track, int64_t ns);
  void AddSpan(Process& process, const Origin& origin, const Event& event);
  void AddDeviceEvent(Process& process, const Origin& origin, const Event& event);
  std::vector<uint64_t> MarkWaits(const Origin& origin, const Event& event);

  PerfettoPackets packets_;
  std::map<uint64_t, Process> processes_;  // by stream
  ShownPids pids_;
  // Where and when the latest launches' work ended, for what waits for it. The older half goes at
  // once.
  absl::flat_hash_map<uint64_t, std::pair<uint64_t, int64_t>> ended_[2];
  uint64_t waits_ = 0;
  // These spare most events their look-ups.
  uint64_t serial_ = 0;
  Process* process_ = nullptr;
  const std::string* last_name_ = nullptr;
  Thread* last_thread_ = nullptr;
  struct Ids {
    uint64_t serial;
    uint32_t name;
    uint64_t category_id;
    uint64_t name_id;
  };
  std::vector<Ids> ids_{4096};
};

uint64_t FlowId(const Origin& origin, const Event& event, uint64_t launch_id) {
  return absl::HashOf(origin.stream, origin.block.head.names[event.name].category, launch_id);
}

Timeline::Process& Timeline::ProcessOf(const Origin& origin) {
  if (const auto found = processes_.find(origin.stream); found != processes_.end())
    return found->second;
  const storage::Process& process = origin.block.head.process;
  const auto [pid, label] = pids_.Add(process);
  const uint64_t track = packets_.ProcessTrack(pid, process.name, label);
  return processes_[origin.stream] = {track, pid,
                                      pid == process.pid && pid == process.namespace_pid};
}

Timeline::Thread& Timeline::ThreadOf(Process& process, int32_t tid, const std::string* name) {
  // One name belongs to one thread, for as long as its origin lasts.
  if (name != nullptr && name == last_name_) return *last_thread_;
  auto found = process.threads.find(tid);
  if (found == process.threads.end()) {
    const int32_t shown_tid = process.has_own_tids && tid > 0 ? tid : pids_.Spare();
    const uint64_t track = packets_.ThreadTrack(process.shown_pid, shown_tid, "");
    found =
        process.threads
            .emplace(tid, Thread{NestingTrack(track), {track, "overlapping spans"}, "", shown_tid})
            .first;
  }
  Thread& thread = found->second;
  if (name != nullptr && *name != thread.name) {
    thread.name = *name;
    packets_.RenameThread(thread.track.id(), process.shown_pid, thread.shown_tid, *name);
  }
  last_name_ = name;
  return *(last_thread_ = &thread);
}

void Timeline::Start(PerfettoPackets::Type type, uint64_t track, const Origin& origin,
                     const Event& event) {
  const storage::Name& name = origin.block.head.names[event.name];
  packets_.StartEvent(type, track);
  Ids& ids = ids_[(origin.serial * 67 + event.name) % 4096];
  if (ids.serial != origin.serial || ids.name != event.name)
    ids = {origin.serial, event.name, packets_.CategoryId(name.category),
           packets_.NameId(name.name)};
  packets_.AddName(ids.category_id, event.has(Event::kBeginMissing)
                                        ? packets_.NameId("(end of a span whose begin is missing)")
                                        : ids.name_id);
  for (const std::string_view args : {event.args, event.end_args}) {
    storage::ForEachArg(args, [&](const Arg& arg) {
      if (arg.type == Arg::kLaunchId) {
        packets_.AddFlow(FlowId(origin, event, arg.bits), /*ends_here=*/false);
      } else {
        packets_.AddArg(arg);
      }
    });
  }
  if (event.has(Event::kUnfinished)) packets_.AddArg({Arg::kBool, "unfinished", 1});
  if (event.has(Event::kTrigger)) packets_.AddArg({Arg::kBool, "trigger", 1});
  if (event.has(Event::kImpossible)) packets_.AddArg({Arg::kBool, "impossible_timestamps", 1});
}

void Timeline::End(uint64_t track, int64_t ns) {
  if (ns == kForever) return;
  packets_.StartEvent(PerfettoPackets::kEnd, track);
  packets_.FinishEvent(ns);
}

void Timeline::AddSpan(Process& process, const Origin& origin, const Event& event) {
  const int64_t end_ns = event.has(Event::kStillOpen) ? kForever : event.end_ns();
  uint64_t track = 0;
  if (event.has(Event::kAsync)) {
    const std::string& category = origin.block.head.names[event.name].category;
    track = process.async.try_emplace(category, process.track, category)
                .first->second.Place(packets_, event.ts_ns, end_ns);
  } else {
    Thread& thread = ThreadOf(process, event.tid, event.thread_name);
    thread.track.EndUntil(packets_, event.ts_ns);
    if (thread.track.Nest(end_ns)) {
      Start(PerfettoPackets::kBegin, thread.track.id(), origin, event);
      packets_.FinishEvent(event.ts_ns);
      return;
    }
    track = thread.overlapping.Place(packets_, event.ts_ns, end_ns);
  }
  Start(PerfettoPackets::kBegin, track, origin, event);
  packets_.FinishEvent(event.ts_ns);
  End(track, end_ns);
}

// Starts an arrow at the end of each piece of work that this one waited for.
std::vector<uint64_t> Timeline::MarkWaits(const Origin& origin, const Event& event) {
  std::vector<uint64_t> flows;
  for (const uint64_t id : event.device->launch.waits_for) {
    for (const auto& ended : ended_) {
      const auto found = ended.find(FlowId(origin, event, id));
      if (found == ended.end()) continue;
      packets_.StartEvent(PerfettoPackets::kInstant, found->second.first);
      packets_.AddName(packets_.CategoryId("tracer"), packets_.NameId("waited for"));
      packets_.AddFlow(flows.emplace_back(++waits_), /*ends_here=*/false);
      packets_.FinishEvent(std::min(found->second.second, event.ts_ns));
      break;
    }
  }
  return flows;
}

void Timeline::AddDeviceEvent(Process& process, const Origin& origin, const Event& event) {
  const storage::Block::Head& head = origin.block.head;
  const storage::DeviceEvent& work = *event.device;
  const storage::Device& device = head.devices[work.device];
  const std::string& device_name = head.names[device.name].name;
  auto queue = process.queues.find({device_name, device.index, work.queue});
  if (queue == process.queues.end()) {
    const std::string name = absl::StrCat(device_name, " #", device.index, " queue ", work.queue);
    queue = process.queues.try_emplace({device_name, device.index, work.queue}, process.track, name)
                .first;
  }
  const uint64_t track = queue->second.Place(packets_, event.ts_ns, event.end_ns());

  const std::vector<uint64_t> waits = MarkWaits(origin, event);
  uint64_t flow = FlowId(origin, event, work.launch.id);
  if (ended_[0].size() == kMostRemembered) ended_[1] = std::exchange(ended_[0], {});
  ended_[0][flow] = {track, event.end_ns()};
  // An arrow has one head, so each further event of a launch gets a mark at the call to start from.
  if (work.launch.path != 0 && (work.flags & storage::DeviceEvent::kRepeat) != 0) {
    flow = absl::HashOf(origin.serial, &work - origin.block.rows.device_events.data());
    const storage::Name& call = head.names[head.paths[work.launch.path - 1].name];
    const uint64_t thread = ThreadOf(process, work.launch.tid, nullptr).track.id();
    packets_.StartEvent(PerfettoPackets::kInstant, thread);
    packets_.AddName(packets_.CategoryId(call.category), packets_.NameId(call.name));
    packets_.AddFlow(flow, /*ends_here=*/false);
    packets_.FinishEvent(work.launch.ns);
  }
  Start(event.has_duration() ? PerfettoPackets::kBegin : PerfettoPackets::kInstant, track, origin,
        event);
  if (work.status != 0) packets_.AddArg({Arg::kInt, "status", static_cast<uint64_t>(work.status)});
  if (work.launch.path != 0) packets_.AddFlow(flow, /*ends_here=*/true);
  for (const uint64_t wait : waits) packets_.AddFlow(wait, /*ends_here=*/true);
  packets_.FinishEvent(event.ts_ns);
  if (event.has_duration()) End(track, event.end_ns());
}

void Timeline::Add(const Origin& origin, const Event& event) {
  if (std::exchange(serial_, origin.serial) != origin.serial) {
    process_ = &ProcessOf(origin);
    last_name_ = nullptr;
  }
  Process& process = *process_;
  if (event.kind == v1::Event::DEVICE) {
    AddDeviceEvent(process, origin, event);
  } else if (event.kind == v1::Event::COUNTER) {
    const storage::Name& name = origin.block.head.names[event.name];
    uint64_t& track = process.counters[absl::StrCat(name.category, "\n", name.name)];
    if (track == 0) track = packets_.Track(process.track, name.name, /*is_counter=*/true);
    packets_.StartEvent(PerfettoPackets::kCounter, track);
    storage::ForEachArg(event.args, [this](const Arg& arg) { packets_.AddCounterValue(arg); });
    packets_.FinishEvent(event.ts_ns);
  } else if (event.kind == v1::Event::SPAN && !event.has(Event::kBeginMissing)) {
    AddSpan(process, origin, event);
  } else {
    NestingTrack& track = ThreadOf(process, event.tid, event.thread_name).track;
    track.EndUntil(packets_, event.ts_ns);
    Start(PerfettoPackets::kInstant, track.id(), origin, event);
    packets_.FinishEvent(event.ts_ns);
  }
}

void Timeline::AddLosses(const std::vector<storage::Loss>& losses) {
  SiblingTracks tracks(0, "tracer: losses");
  for (const storage::Loss& loss : losses) {
    const uint64_t track = tracks.Place(packets_, loss.from_ns, loss.to_ns);
    packets_.StartEvent(PerfettoPackets::kBegin, track);
    packets_.AddName(
        packets_.CategoryId("tracer"),
        packets_.NameId(v1::Loss::Cause_Name(static_cast<v1::Loss::Cause>(loss.cause))));
    if (!loss.is_gap()) packets_.AddArg({Arg::kUint, "records", loss.records});
    if (loss.pid != 0) packets_.AddArg({Arg::kInt, "pid", static_cast<uint64_t>(loss.pid)});
    if (!loss.detail.empty()) packets_.AddArg({Arg::kString, "detail", 0, loss.detail});
    packets_.FinishEvent(loss.from_ns);
    End(track, loss.to_ns);
  }
}

void Timeline::Finish() {
  for (auto& [stream, process] : processes_) {
    for (auto& [tid, thread] : process.threads) thread.track.EndUntil(packets_, kForever - 1);
  }
}

}  // namespace

absl::Status WritePerfetto(Reading& reading, const ByteSink& out) {
  Timeline timeline;
  RETURN_IF_ERROR(ScanInOrder(reading, AllEvents, [&](const Origin& origin, const Event& event) {
    timeline.Add(origin, event);
    return PassOn(timeline.bytes(), out);
  }));
  timeline.Finish();
  ASSIGN_OR_RETURN(const std::vector<storage::Loss> losses, Losses(reading));
  timeline.AddLosses(losses);
  return out(timeline.bytes());
}

}  // namespace tracer::query
