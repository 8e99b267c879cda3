// tracectl stats.
#include <algorithm>

#include "base/text.h"
#include "cli/json.h"
#include "cli/output.h"
#include "cli/source.h"

namespace tracer::cli {
namespace {

constexpr uint64_t kDefaultRows = 40;

void PrintTable(const v1::StatsResponse& stats, v1::Event::Kind kind, const char* title,
                uint64_t left_out) {
  Table table({"count", "total", "self", "mean", "p50", "p99", "max", "<category", "<name"});
  for (const v1::StatsRow& row : stats.rows()) {
    if (row.kind() != kind) continue;
    const auto of_finished = [&row](double ns) {
      return row.count() == 0 ? "-" : FormatDuration(ns);
    };
    table.Add({FormatCount(row.count()), Duration(row.total_ns()), Duration(row.self_ns()),
               of_finished(row.mean_ns()), of_finished(static_cast<double>(row.p50_ns())),
               of_finished(static_cast<double>(row.p99_ns())),
               of_finished(static_cast<double>(row.max_ns())), row.category(),
               row.unfinished() == 0
                   ? row.name()
                   : absl::StrCat(row.name(), " (+", row.unfinished(), " unfinished)")});
  }
  if (table.size() == 0) return;
  Print(absl::StrCat("\n", title, "\n"));
  table.Print();
  if (left_out != 0)
    Print(absl::StrCat("and ", FormatCount(left_out), " more; --limit 0 shows all\n"));
}

}  // namespace

absl::Status Stats(const Invocation& invocation) {
  ASSIGN_OR_RETURN(const Source source, Source::Open(invocation));
  const uint64_t most_rows = invocation.most_rows.value_or(invocation.json ? 0 : kDefaultRows);
  v1::StatsResponse stats;
  uint64_t host_rows = 0;
  uint64_t device_rows = 0;
  RETURN_IF_ERROR(source.Stats([&](const v1::StatsResponse& response) {
    for (const v1::StatsRow& row : response.rows()) {
      uint64_t& count = row.kind() == v1::Event::DEVICE ? device_rows : host_rows;
      if (++count <= most_rows || most_rows == 0) *stats.add_rows() = row;
    }
    *stats.mutable_coverage() = response.coverage();
    return absl::OkStatus();
  }));
  if (invocation.json) {
    PrintJson(stats);
  } else {
    const auto left_out = [most_rows](uint64_t rows) {
      return most_rows == 0 ? 0 : rows - std::min(rows, most_rows);
    };
    Print(absl::StrCat("Window: ", DescribeWindow(stats.coverage()), "\n"));
    PrintTable(stats, v1::Event::SPAN, "Host", left_out(host_rows));
    PrintTable(stats, v1::Event::DEVICE, "Device", left_out(device_rows));
  }
  if (stats.rows().empty())
    Say("no span or device event matches. `tracectl info` shows what there is.");
  SayLosses(stats.coverage());
  return absl::OkStatus();
}

}  // namespace tracer::cli
