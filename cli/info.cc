// tracectl info.
#include "absl/strings/str_join.h"
#include "base/text.h"
#include "cli/json.h"
#include "cli/output.h"
#include "cli/processes.h"
#include "cli/source.h"
#include "cli/times.h"

namespace tracer::cli {
namespace {

constexpr size_t kMostRows = 20;

void PrintTables(const v1::Info& info) {
  Table processes(ProcessHeadings());
  for (const v1::Process& process : info.processes()) {
    if (processes.size() < kMostRows) processes.Add(ProcessCells(process));
  }
  Table devices({"pid", "<runtime", "<device", "events", "impossible", "clock error", "drift"});
  for (const v1::Info::Device& device : info.devices()) {
    if (devices.size() == kMostRows) break;
    devices.Add({absl::StrCat(device.pid()), device.runtime(),
                 absl::StrCat(device.name(), " #", device.index()), FormatCount(device.events()),
                 FormatCount(device.impossible()),
                 device.has_clock_error_ns() ? Duration(device.clock_error_ns()) : "unknown",
                 absl::StrFormat("%.1f ppm", device.drift_ppm())});
  }
  for (const Table* table : {&processes, &devices}) {
    if (table->size() == 0) continue;
    Print("\n");
    table->Print();
  }
  if (info.process_count() > kMostRows || static_cast<size_t>(info.devices_size()) > kMostRows) {
    Print("--json lists more.\n");
  }
}

void PrintText(const v1::Info& info) {
  const v1::Coverage& coverage = info.coverage();
  const auto line = [](const char* label, const std::string& text) {
    Print(absl::StrFormat("%-12s%s\n", label, Printable(text)));
  };
  line("session",
       absl::StrCat(info.name(), " on ", info.host(), info.running() ? ", running" : ""));
  if (!info.cause().empty()) line("cause", info.cause());
  line("started", FormatWallTime(coverage.start_unix_ns()));
  line("window", DescribeWindow(coverage));
  line("size", FormatBytes(info.bytes()));
  line("events", absl::StrCat(FormatCount(info.events()), ", ", FormatCount(info.unfinished()),
                              " of them unfinished"));
  line("records",
       absl::StrCat(FormatCount(info.records()), " stored, ", FormatCount(coverage.dropped()),
                    " dropped, ", FormatCount(coverage.evicted()), " evicted"));
  for (const std::string& loss : DescribeLosses(coverage)) line("lost", loss);
  for (const std::string& notice : DescribeNotices(info)) line("note", notice);
  line("categories", absl::StrJoin(info.categories(), ", "));
  line("processes", FormatCount(info.process_count()));
  PrintTables(info);
}

}  // namespace

absl::Status Info(const Invocation& invocation) {
  ASSIGN_OR_RETURN(const Source source, Source::Open(invocation));
  ASSIGN_OR_RETURN(const v1::Info info, source.Info());
  invocation.json ? PrintJson(info) : PrintText(info);
  return absl::OkStatus();
}

}  // namespace tracer::cli
