// Info(): what a source holds.
#include <map>
#include <set>

#include "base/text.h"
#include "query/coverage.h"
#include "query/events.h"
#include "query/messages.h"

namespace tracer::query {
namespace {

using storage::StackedSpan;
using storage::Step;

constexpr int kMostProcesses = 2048;
constexpr int kMostDevices = 1024;
constexpr int kMostCategories = 1024;

struct Counts {
  uint64_t events = 0;
  uint64_t records = 0;
  uint64_t unfinished = 0;
};

struct CountingVisitor : storage::ReplayVisitor {
  void Advance(const Step& step, std::span<StackedSpan> /*stack*/) {
    if (step.op == storage::kBegin && selected[step.operand] != 0 && window.Contains(step.ns)) {
      ++counts.records;
    }
  }
  void Close(const Step& step, const StackedSpan& span) {
    if (selected[span.name] == 0 || !window.Overlaps(span.begin_ns, step.ns)) return;
    used[span.name] = 1;
    ++counts.events;
    counts.unfinished += step.op == storage::kAbandon ? 1 : 0;
    counts.records += step.op == storage::kEnd && step.ns <= window.to_ns ? 1 : 0;
  }
  void Point(const Step& step) {
    if (selected[step.operand] == 0 || !window.Contains(step.ns)) return;
    used[step.operand] = 1;
    ++counts.events;
    ++counts.records;
  }

  const storage::Window window;
  const uint8_t* selected;
  uint32_t* used;
  Counts counts;
};

Counts CountBlock(Reading& reading, Cursor& cursor, std::vector<uint32_t>& used,
                  std::vector<v1::Info::Device>& devices) {
  CountingVisitor visitor{{}, reading.window(), cursor.selected.data(), used.data()};
  reading.Replay(cursor, visitor);
  Counts counts = visitor.counts;
  ForEachRowEvent(reading, cursor, [&](const Event& event) {
    used[event.name] = 1;
    ++counts.events;
    counts.unfinished += event.has(Event::kUnfinished) ? 1 : 0;
    if (event.device == nullptr) return;
    v1::Info::Device& device = devices[event.device->device];
    device.set_events(device.events() + 1);
    if (event.has(Event::kImpossible)) device.set_impossible(device.impossible() + 1);
  });
  const auto count = [&](uint32_t name, int64_t ns) {
    if (cursor.selected[name] != 0 && reading.window().Contains(ns)) ++counts.records;
  };
  const storage::Block::Rows& rows = cursor.block.rows;
  for (const storage::DeviceEvent& event : rows.device_events) count(event.name, event.recorded_ns);
  for (const storage::Note& note : rows.notes) count(note.name, note.ns);
  for (const storage::FreeSpan& span : rows.spans) {
    if (span.kind != storage::FreeSpan::kAbandoned) count(span.name, span.recorded_ns);
  }
  return counts;
}

// Thread-safe.
class Summary {
 public:
  void Add(Reading& reading, Cursor& cursor);
  void Fill(v1::Info& info) const;

 private:
  template <typename T>
  struct Latest {
    int64_t ns = INT64_MIN;
    T value;
  };

  std::mutex mutex_;
  Counts counts_;
  std::map<uint64_t, uint64_t> records_;  // by stream
  std::set<std::string> categories_;
  // An exec or a resumed session gives one process several streams.
  std::map<std::pair<int32_t, uint64_t>, Latest<storage::Process>> streams_;
  std::map<std::tuple<int32_t, std::string, uint32_t, std::string>, Latest<v1::Info::Device>>
      devices_;
};

void Summary::Add(Reading& reading, Cursor& cursor) {
  const storage::Block::Head& head = cursor.block.head;
  std::vector<uint32_t> used(head.names.size());
  std::vector<v1::Info::Device> devices(head.devices.size());
  const Counts counts = CountBlock(reading, cursor, used, devices);
  if (counts.events + counts.records == 0) return;

  const std::lock_guard lock(mutex_);
  const int64_t ns = cursor.ref->summary.last_ns;
  counts_ = {counts_.events + counts.events, counts_.records + counts.records,
             counts_.unfinished + counts.unfinished};
  records_[cursor.ref->summary.stream] += counts.records;
  for (size_t i = 0; i < used.size(); ++i) {
    if (used[i] != 0) categories_.insert(head.names[i].category);
  }
  if (auto& stream = streams_[{head.process.pid, cursor.ref->summary.stream}]; ns > stream.ns) {
    stream = {ns, head.process};
  }
  for (size_t i = 0; i < devices.size(); ++i) {
    if (devices[i].events() == 0) continue;
    const storage::Device& stored = head.devices[i];
    const storage::Name& name = head.names[stored.name];
    auto& [latest_ns, device] =
        devices_[{head.process.pid, name.category, stored.index, name.name}];
    const bool error_is_known =
        stored.error_ns >= 0 && (device.events() == 0 || device.has_clock_error_ns());
    if (error_is_known) {
      device.set_clock_error_ns(std::max(device.clock_error_ns(), stored.error_ns));
    } else {
      device.clear_clock_error_ns();
    }
    device.set_events(device.events() + devices[i].events());
    device.set_impossible(device.impossible() + devices[i].impossible());
    if (ns > latest_ns) device.set_drift_ppm(stored.drift == 0 ? 0 : stored.drift * 1e6);
    latest_ns = std::max(latest_ns, ns);
  }
}

void Summary::Fill(v1::Info& info) const {
  info.set_events(counts_.events);
  info.set_records(counts_.records);
  info.set_unfinished(counts_.unfinished);
  for (const std::string& category : categories_) {
    if (info.categories_size() < kMostCategories) info.add_categories(ValidUtf8(category));
  }
  std::map<storage::Process, uint64_t> processes;
  for (const auto& [key, stream] : streams_) processes[stream.value] += records_.at(key.second);
  info.set_process_count(processes.size());
  for (const auto& [process, records] : processes) {
    if (info.processes_size() < kMostProcesses)
      (*info.add_processes() = ToMessage(process)).set_records(records);
  }
  for (const auto& [key, latest] : devices_) {
    if (info.devices_size() == kMostDevices) break;
    const auto& [pid, runtime, index, name] = key;
    v1::Info::Device& device = *info.add_devices() = latest.value;
    device.set_pid(pid);
    device.set_runtime(ValidUtf8(runtime.substr(0, 64)));
    device.set_index(index);
    device.set_name(ValidUtf8(name.substr(0, 128)));
  }
}

}  // namespace

absl::StatusOr<v1::Info> Info(const storage::Source& source, const v1::Scope& scope,
                              const Progress& progress) {
  Reading reading(source, progress);
  RETURN_IF_ERROR(reading.SetScope(scope));
  Summary summary;
  RETURN_IF_ERROR(reading.ForEachBlock(
      [&](size_t /*worker*/, Cursor& cursor) { summary.Add(reading, cursor); }));
  const storage::SessionInfo& session = source.info();
  v1::Info info;
  info.set_name(ValidUtf8(session.name));
  info.set_host(ValidUtf8(session.host));
  info.set_boot_id(ValidUtf8(session.boot_id));
  info.set_cause(ValidUtf8(session.snapshot.cause));
  info.set_running(session.running);
  info.set_end_ns(session.end_ns);
  info.set_bytes(source.bytes());
  summary.Fill(info);
  ASSIGN_OR_RETURN(*info.mutable_coverage(), Coverage(reading));
  return info;
}

}  // namespace tracer::query
