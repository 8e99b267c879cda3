// Writes a row for each event, and then one for each loss.
#include "absl/container/flat_hash_map.h"
#include "absl/strings/ascii.h"
#include "absl/strings/str_replace.h"
#include "base/text.h"
#include "query/coverage.h"
#include "query/exports.h"
#include "query/messages.h"
#include "query/ordered_scan.h"

namespace tracer::query {
namespace {

constexpr char kHeadings[] =
    "kind,category,name,host,pid,rank,tid,ts_ns,dur_ns,unfinished,value,device,queue,launch,launch_"
    "ts_ns,args\r\n";

// An apostrophe keeps a spreadsheet from taking it for a formula.
std::string Cell(std::string_view bytes) {
  const std::string text = Printable(bytes);
  const size_t first = text.find_first_not_of(' ');
  if (first == std::string::npos) return text;
  const bool is_formula = std::string_view("=+-@").find(text[first]) != std::string_view::npos;
  return absl::StrCat(is_formula ? "\"'" : "\"", absl::StrReplaceAll(text, {{"\"", "\"\""}}), "\"");
}

// From the category to the rank.
std::string NameCells(const storage::Block::Head& head, uint32_t name) {
  const storage::Process& process = head.process;
  return absl::StrCat(",", Cell(head.names[name].category), ",", Cell(head.names[name].name), ",",
                      Cell(process.host), ",", process.pid, ",",
                      process.rank < 0 ? "" : absl::StrCat(process.rank), ",");
}

// From the value to the end.
void AppendRest(const storage::Block::Head& head, const Event& event, std::string& out) {
  std::string args;
  ForEachArg(event, [&](const storage::Arg& arg) {
    if (event.kind != v1::Event::COUNTER)
      return absl::StrAppend(&args, args.empty() ? "" : " ", ToAbsl(arg.key), "=", TextOf(arg));
    out += arg.type == storage::Arg::kString ? Cell(arg.text) : TextOf(arg);
  });
  if (const storage::DeviceEvent* work = event.device) {
    const storage::Device& device = head.devices[work->device];
    absl::StrAppend(
        &out, ",", Cell(absl::StrCat(head.names[device.name].name, " #", device.index)), ",",
        work->queue, ",",
        work->launch.path == 0
            ? ","
            : absl::StrCat(Cell(head.names[head.paths[work->launch.path - 1].name].name), ",",
                           work->launch.ns),
        ",");
  } else {
    out += ",,,,,";
  }
  if (!args.empty()) out += Cell(args);
  out += "\r\n";
}

}  // namespace

absl::Status WriteCsv(Reading& reading, const ByteSink& out) {
  std::string bytes = kHeadings;
  absl::flat_hash_map<std::pair<uint64_t, uint32_t>, std::string> names;  // by origin
  RETURN_IF_ERROR(ScanInOrder(reading, AllEvents, [&](const Origin& origin, const Event& event) {
    if (names.size() > 1 << 14) names.clear();
    std::string& cells = names[{origin.serial, event.name}];
    if (cells.empty()) cells = NameCells(origin.block.head, event.name);
    absl::StrAppend(&bytes,
                    event.has(Event::kBeginMissing) ? "lone_end" : ToAbsl(KindName(event.kind)),
                    cells, event.tid, ",", event.ts_ns, ",");
    if (event.has_duration()) absl::StrAppend(&bytes, event.dur_ns);
    bytes += event.has(Event::kUnfinished) ? ",1," : ",,";
    AppendRest(origin.block.head, event, bytes);
    return PassOn(bytes, out);
  }));
  ASSIGN_OR_RETURN(const std::vector<storage::Loss> losses, Losses(reading));
  for (const storage::Loss& loss : losses) {
    absl::StrAppend(
        &bytes, "loss,", Cell(loss.category), ",",
        absl::AsciiStrToLower(v1::Loss::Cause_Name(static_cast<v1::Loss::Cause>(loss.cause))), ",,",
        loss.pid, ",,,", loss.from_ns, ",", loss.to_ns - loss.from_ns, ",,",
        loss.is_gap() ? "" : absl::StrCat(loss.records), ",,,,,", Cell(loss.detail), "\r\n");
  }
  return out(bytes);
}

}  // namespace tracer::query
