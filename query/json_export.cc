// Writes Chrome's trace JSON, with the categories and arguments that HolisticTraceAnalysis reads.
#include <rapidjson/writer.h>

#include <charconv>
#include <cmath>

#include "absl/container/flat_hash_map.h"
#include "base/text.h"
#include "query/coverage.h"
#include "query/exports.h"
#include "query/messages.h"
#include "query/ordered_scan.h"
#include "query/shown_pids.h"

namespace tracer::query {
namespace {

using storage::Arg;

constexpr size_t kMostLanes = 256;

std::string Quoted(std::string_view bytes) {
  const std::string text = ValidUtf8(bytes);
  rapidjson::StringBuffer buffer;
  rapidjson::Writer<rapidjson::StringBuffer>(buffer).String(text.data(), text.size());
  return {buffer.GetString(), buffer.GetSize()};
}

std::string ValueOf(const Arg& arg) {
  const bool is_text = arg.type == Arg::kString || arg.type == Arg::kHex ||
                       (arg.type == Arg::kDouble && !std::isfinite(arg.real()));
  return is_text ? Quoted(TextOf(arg)) : TextOf(arg);
}

// In microseconds, without rounding.
void AppendTime(std::string& out, std::string_view key, int64_t ns) {
  ns = std::max<int64_t>(ns, 0);
  char text[48];
  char* end = std::to_chars(std::ranges::copy(key, text).out, std::end(text) - 4, ns / 1000).ptr;
  std::to_chars(end, end + 4, 1000 + ns % 1000);
  *end = '.';
  out.append(text, end + 4);
}

class Events {
 public:
  void Add(const Origin& origin, const Event& event);
  void AddLosses(const std::vector<storage::Loss>& losses);

  std::string& bytes() { return out_; }

 private:
  // Viewers need the slices of one tid to nest, so a thread or a queue may need several.
  struct Lane {
    std::string ids;
    std::vector<int64_t> ends;
  };
  struct Process {
    int32_t pid;
    uint64_t number;
    absl::flat_hash_map<std::tuple<int, int64_t, uint32_t>, std::vector<Lane>> tracks;
  };
  struct Name {
    std::string name;
    std::string category;
  };

  void Enter(const Origin& origin);
  void AddName(const char* of, const std::string& ids, std::string_view name);
  const std::string& Place(const Origin& origin, const Event& event);
  void AddArgs(const Event& event);
  void AddDeviceEvent(const Origin& origin, const Event& event, const std::string& ids);
  void AddArrow(const char* phase, uint64_t id, const std::string& ids, int64_t ns);
  uint64_t Correlation(const storage::Name& name, uint64_t launch_id);

  std::string out_;
  ShownPids pids_;
  std::map<uint64_t, Process> processes_;  // by stream
  absl::flat_hash_map<std::pair<uint64_t, std::string>, uint64_t> runtimes_;
  absl::flat_hash_map<uint64_t, std::vector<Name>> names_;  // by origin, quoted
  uint64_t arrows_ = 0;
  // Of the current origin.
  uint64_t serial_ = 0;
  Process* process_ = nullptr;
  std::vector<Name>* quoted_ = nullptr;
};

void Events::AddName(const char* of, const std::string& ids, std::string_view name) {
  absl::StrAppend(&out_, R"(,{"ph":"M","name":")", of, R"(_name")", ids,
                  R"(,"ts":0,"args":{"name":)", Quoted(name), "}}\n");
}

void Events::Enter(const Origin& origin) {
  if (std::exchange(serial_, origin.serial) == origin.serial) return;
  const auto [entry, is_new] = processes_.try_emplace(origin.stream);
  process_ = &entry->second;
  if (is_new) {
    const auto [pid, label] = pids_.Add(origin.block.head.process);
    *process_ = {pid, processes_.size()};
    AddName("process", absl::StrCat(R"(,"pid":)", pid, R"(,"tid":0)"),
            origin.block.head.process.name + (label.empty() ? "" : " " + label));
  }
  if (names_.size() > 2 * processes_.size() + 8) names_.clear();
  quoted_ = &names_[origin.serial];
  quoted_->resize(origin.block.head.names.size());
}

const std::string& Events::Place(const Origin& origin, const Event& event) {
  const storage::Block::Head& head = origin.block.head;
  const storage::Device* device =
      event.device == nullptr ? nullptr : &head.devices[event.device->device];
  const bool is_thread = device == nullptr && !event.has(Event::kAsync);
  std::vector<Lane>& lanes =
      process_->tracks[device != nullptr
                           ? std::tuple(0, int64_t{device->index}, event.device->queue)
                           : std::tuple(is_thread ? 1 : 2, int64_t{is_thread ? event.tid : 0}, 0U)];
  const int64_t end_ns = event.end_ns();
  auto lane = std::ranges::find_if(lanes, [&](Lane& one) {
    while (!one.ends.empty() && one.ends.back() <= event.ts_ns) one.ends.pop_back();
    return one.ends.empty() || (is_thread && end_ns <= one.ends.back());
  });
  if (lane == lanes.end() && lanes.size() == kMostLanes) return lanes.back().ids;
  if (lane == lanes.end()) {
    const int32_t tid = is_thread && lanes.empty() ? event.tid : pids_.Spare();
    lane = lanes.insert(lane, {absl::StrCat(R"(,"pid":)", process_->pid, R"(,"tid":)", tid)});
    AddName("thread", lane->ids,
            device != nullptr ? absl::StrCat(head.names[device->name].name, " #", device->index,
                                             " queue ", event.device->queue)
            : !is_thread      ? "asynchronous spans"
            : event.thread_name != nullptr ? *event.thread_name
                                           : absl::StrCat(event.tid));
  }
  lane->ends.push_back(end_ns);
  return lane->ids;
}

// Unique in the file, and exact as a double.
uint64_t Events::Correlation(const storage::Name& name, uint64_t launch_id) {
  const uint64_t runtime =
      runtimes_.try_emplace({process_->number, name.category}, runtimes_.size()).first->second;
  return launch_id >> 36 == 0 && runtime >> 16 == 0
             ? runtime << 36 | launch_id
             : (absl::HashOf(runtime, launch_id) >> 12 | uint64_t{1} << 52);
}

void Events::AddArgs(const Event& event) {
  ForEachArg(event, [this](const Arg& arg) {
    const bool is_ours = arg.key == "stream" || arg.key == "correlation" || arg.key == "device" ||
                         arg.key == "category";
    absl::StrAppend(&out_, ",", Quoted(std::string(arg.key) + (is_ours ? "_" : "")), ":",
                    ValueOf(arg));
  });
  if (event.has(Event::kUnfinished)) out_ += R"(,"unfinished":true)";
  if (event.has(Event::kTrigger)) out_ += R"(,"trigger":true)";
  if (event.has(Event::kImpossible)) out_ += R"(,"impossible_timestamps":true)";
}

void Events::AddArrow(const char* phase, uint64_t id, const std::string& ids, int64_t ns) {
  absl::StrAppend(&out_, R"(,{"cat":"ac2g","name":"ac2g","ph":)", phase, R"(,"id":)", id, ids);
  AppendTime(out_, R"(,"ts":)", ns);
  out_ += "}\n";
}

void Events::AddDeviceEvent(const Origin& origin, const Event& event, const std::string& ids) {
  const storage::DeviceEvent& work = *event.device;
  const uint64_t correlation = Correlation(origin.block.head.names[event.name], work.launch.id);
  absl::StrAppend(&out_, R"(,"device":)", origin.block.head.devices[work.device].index,
                  R"(,"stream":)", uint64_t{work.queue} + 1, R"(,"correlation":)", correlation);
  if (work.status != 0) absl::StrAppend(&out_, R"(,"status":)", work.status);
  if (const auto bytes = FindArg(event, "bytes");
      bytes && bytes->type != Arg::kString && event.dur_ns > 0) {
    absl::StrAppend(&out_, R"-(,"memory bandwidth (GB/s)":)-",
                    static_cast<double>(bytes->bits) / static_cast<double>(event.dur_ns));
  }
  out_ += "}}\n";
  if (work.launch.path == 0 || !event.has_duration()) return;
  // An arrow has one head.
  const uint64_t id = (work.flags & storage::DeviceEvent::kRepeat) == 0
                          ? correlation
                          : (uint64_t{1} << 52) - ++arrows_;
  AddArrow(R"("s")", id, absl::StrCat(R"(,"pid":)", process_->pid, R"(,"tid":)", work.launch.tid),
           work.launch.ns);
  AddArrow(R"("f","bp":"e")", id, ids, event.ts_ns);
}

void Events::Add(const Origin& origin, const Event& event) {
  Enter(origin);
  const storage::Name& name = origin.block.head.names[event.name];
  Name& quoted = (*quoted_)[event.name];
  if (quoted.name.empty())
    quoted = {Quoted(name.name), R"(,"args":{"category":)" + Quoted(name.category)};
  const std::string& ids = Place(origin, event);
  std::optional<uint64_t> launch_id;
  storage::ForEachArg(event.args, [&](const Arg& arg) {
    if (arg.type == Arg::kLaunchId) launch_id = arg.bits;
  });
  const bool is_slice = event.has_duration() || event.has(Event::kUnfinished);
  out_ += event.kind == v1::Event::COUNTER ? R"(,{"ph":"C","cat":)"
          : is_slice                       ? R"(,{"ph":"X","cat":)"
                                           : R"(,{"ph":"i","s":"t","cat":)";
  if (event.device == nullptr) {
    out_ += launch_id ? std::string_view(R"("cuda_runtime","name":)")
                      : std::string_view(R"("user_annotation","name":)");
    out_ += event.has(Event::kBeginMissing) ? R"-("(end of a span whose begin is missing)")-"
                                            : std::string_view(quoted.name);
  } else {
    // The name is what tells the analysis that it is no kernel.
    static constexpr std::pair<const char*, std::string_view> kWork[] = {
        {"kernel", ""}, {"gpu_memcpy", "Memcpy"}, {"gpu_memset", "Memset"}, {"cuda_sync", ""}};
    const auto& [category, prefix] = kWork[WorkOf(*event.device) - v1::Event::KERNEL];
    absl::StrAppend(&out_, "\"", category, R"(","name":)",
                    name.name.starts_with(prefix) ? quoted.name
                                                  : Quoted(std::string(prefix) + " " + name.name));
  }
  out_ += ids;
  AppendTime(out_, R"(,"ts":)", event.ts_ns);
  if (is_slice) AppendTime(out_, R"(,"dur":)", event.end_ns() - std::max<int64_t>(event.ts_ns, 0));
  if (event.kind == v1::Event::COUNTER) {
    std::string value = "null";
    ForEachArg(event, [&](const Arg& arg) { value = ValueOf(arg); });
    return absl::StrAppend(&out_, R"(,"args":{"value":)", value, "}}\n");
  }
  out_ += quoted.category;
  AddArgs(event);
  if (event.device != nullptr) return AddDeviceEvent(origin, event, ids);
  if (launch_id) absl::StrAppend(&out_, R"(,"correlation":)", Correlation(name, *launch_id));
  out_ += "}}\n";
}

void Events::AddLosses(const std::vector<storage::Loss>& losses) {
  int tid = 0;
  for (const storage::Loss& loss : losses) {
    absl::StrAppend(&out_, R"(,{"ph":"X","cat":"tracer","name":")",
                    v1::Loss::Cause_Name(static_cast<v1::Loss::Cause>(loss.cause)),
                    R"(","pid":0,"tid":)", ++tid);
    AppendTime(out_, R"(,"ts":)", loss.from_ns);
    AppendTime(out_, R"(,"dur":)", loss.to_ns - loss.from_ns);
    absl::StrAppend(&out_, R"(,"args":{"records":)",
                    loss.is_gap() ? "null" : absl::StrCat(loss.records), R"(,"of_pid":)", loss.pid,
                    R"(,"detail":)", Quoted(loss.detail), "}}\n");
  }
}

// The analysis takes a file for one rank's, and finds which by searching its text.
absl::StatusOr<std::string> RankField(Reading& reading) {
  std::set<int64_t> ranks;
  Cursor cursor(reading.source());
  for (const storage::BlockRef& ref : reading.source().blocks()) {
    if (!ref.is_last) continue;
    ASSIGN_OR_RETURN(const bool loaded, reading.Load(ref, storage::BlockDecoder::kHead, cursor));
    if (loaded && cursor.block.head.process.rank >= 0) ranks.insert(cursor.block.head.process.rank);
  }
  return ranks.size() == 1 ? absl::StrCat(R"("distributedInfo": {"rank": )", *ranks.begin(), "}, ")
                           : "";
}

}  // namespace

absl::Status WriteJson(Reading& reading, const ByteSink& out) {
  ASSIGN_OR_RETURN(const std::string rank, RankField(reading));
  Events events;
  absl::StrAppend(
      &events.bytes(), R"({"schemaVersion": 1, )", rank,
      R"("deviceProperties": [], "displayTimeUnit": "ns", "baseTimeNanoseconds": )",
      reading.source().info().start_wall_ns, ", \"traceEvents\": [\n",
      R"({"ph":"M","name":"process_name","pid":0,"tid":0,"ts":0,"args":{"name":"tracer: losses"}})",
      "\n");
  RETURN_IF_ERROR(ScanInOrder(reading, AllEvents, [&](const Origin& origin, const Event& event) {
    events.Add(origin, event);
    return PassOn(events.bytes(), out);
  }));
  ASSIGN_OR_RETURN(const std::vector<storage::Loss> losses, Losses(reading));
  events.AddLosses(losses);
  return out(events.bytes() += "]}\n");
}

}  // namespace tracer::query
