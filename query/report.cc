// Writes one HTML page, with no script and nothing to fetch.
#include "absl/strings/str_join.h"
#include "absl/time/time.h"
#include "query/charts.h"
#include "query/coverage.h"
#include "query/exports.h"
#include "query/messages.h"
#include "query/tables.h"
#include "query/wording.h"

namespace tracer::query {
namespace {

constexpr size_t kMostRows = 25;
// With the pictures' own bounds, this keeps the page under 2 MB.
constexpr size_t kMostSectionBytes = 200'000;

constexpr char kHead[] = R"(<!DOCTYPE html>
<html lang="en"><meta charset="utf-8"><meta name="viewport" content="width=device-width">
<meta http-equiv="Content-Security-Policy" content="default-src 'none'; style-src 'unsafe-inline'">
<style>
body { font: 14px/1.45 system-ui, sans-serif; color: #1c2430; max-width: 1160px; margin: 24px auto; padding: 0 20px }
h1 { font-size: 24px; margin: 0 }
h2 { font-size: 17px; margin: 26px 0 2px; padding-top: 12px; border-top: 1px solid #dde1e7 }
h3 { font-size: 14px; margin: 14px 0 4px }
p { margin: 2px 0 8px; color: #566070 }
.lost { color: #8a1c2c; background: #fdecee; padding: 4px 10px; margin: 2px 0 }
.lane { display: grid; grid-template-columns: 190px 1fr; gap: 10px; align-items: center; margin: 3px 0 }
.lane > span, figcaption { overflow: hidden; text-overflow: ellipsis; white-space: nowrap }
svg { width: 100%; display: block; background: #f3f5f8; shape-rendering: crispEdges }
.axis { display: flex; justify-content: space-between; font-size: 12px; color: #566070 }
.legend span { margin-right: 12px; white-space: nowrap }
.legend i { display: inline-block; width: 10px; height: 10px; margin-right: 5px }
.grid { display: grid; grid-template-columns: repeat(auto-fill, minmax(250px, 1fr)); gap: 14px 20px }
figure { margin: 0; min-width: 0 }
table { border-collapse: collapse; font-variant-numeric: tabular-nums; margin: 6px 0; display: block; overflow-x: auto }
th, td { padding: 2px 10px; text-align: right; white-space: nowrap }
th { color: #566070; font-weight: 500 }
.l { text-align: left }
tr:nth-child(even) { background: #f3f5f8 }
</style>
)";

std::string TablesHtml(const TextTables& tables) {
  std::string html;
  for (const TextTable& table : tables) {
    if (!table.title.empty()) absl::StrAppend(&html, "<h3>", Html(table.title, 400), "</h3>");
    const auto add_row = [&](const char* tag, const std::vector<std::string>& cells) {
      html += "<tr>";
      for (size_t i = 0; i < cells.size(); ++i) {
        const bool is_left = table.headings[i].starts_with('<');
        absl::StrAppend(&html, "<", tag, is_left ? " class=\"l\">" : ">",
                        Html(cells[i].substr(is_left && &cells == &table.headings ? 1 : 0)));
      }
    };
    html += "<table>";
    add_row("th", table.headings);
    for (const std::vector<std::string>& row : table.rows) {
      if (html.size() > kMostSectionBytes) return html + "</table><p>The rest is left out.</p>";
      add_row("td", row);
    }
    absl::StrAppend(
        &html, "</table>",
        table.note.empty() ? "" : "<p>" + Html(table.note.substr(0, table.note.find(';'))) + "</p>",
        "\n");
  }
  return html;
}

std::string Section(const char* title, const std::string& about, const std::string& html) {
  return html.empty() ? "" : absl::StrCat("<h2>", title, "</h2><p>", about, "</p>\n", html);
}

// Ranks wait for one another inside some span, so the one with the most self time is the best
// guess.
absl::StatusOr<std::string> RanksSection(const Reading& reading, const v1::Scope& scope,
                                         const v1::StatsResponse& stats, const Progress& progress) {
  const v1::StatsRow* best = nullptr;
  for (const v1::StatsRow& row : stats.rows()) {
    if (row.kind() == v1::Event::SPAN && row.count() > 1 &&
        (best == nullptr || row.self_ns() > best->self_ns()))
      best = &row;
  }
  if (best == nullptr) return "";
  v1::RanksRequest request;
  *request.mutable_scope() = scope;
  request.set_name(best->name());
  v1::RanksResponse ranks;
  const absl::Status status = Ranks(reading.source(), request, Into(ranks, progress));
  if (absl::IsCancelled(status)) return status;
  return Section("Ranks",
                 absl::StrCat("Matched by ", Html(best->name()),
                              ". <code>tracectl ranks --name</code> takes another name."),
                 status.ok()
                     ? TablesHtml(TablesOf(ranks, kMostRows))
                     : "<p>Not matched: " + Html(std::string(status.message()), 400) + "</p>");
}

std::string Heading(const storage::SessionInfo& info, const v1::Coverage& coverage) {
  std::string html = absl::StrCat(
      kHead, "<title>", Html(info.name), " · tracer</title><h1>Trace report</h1><p>",
      Html(info.name), " · ", Html(absl::StrJoin(coverage.hosts(), ", ")), " · ",
      absl::FormatTime("%F %T UTC", absl::FromUnixNanos(info.start_wall_ns), absl::UTCTimeZone()),
      " · ", DescribeWindow(coverage), coverage.losses().empty() ? " · nothing was lost" : "");
  for (const std::string& line : DescribeClocks(coverage))
    absl::StrAppend(&html, " · ", Html(line, 400));
  html += "</p>\n";
  for (const std::string& line : DescribeLosses(coverage))
    absl::StrAppend(&html, "<p class=\"lost\">Lost: ", Html(line, 400), "</p>\n");
  return html;
}

}  // namespace

absl::Status WriteReport(Reading& reading, const ByteSink& out) {
  const storage::Source& source = reading.source();
  v1::Scope scope;
  *scope.mutable_selection() = ToMessage(reading.selection());
  scope.mutable_from()->set_after_start_ns(reading.window().from_ns);
  scope.mutable_to()->set_after_start_ns(reading.window().to_ns);
  const storage::Window window{reading.window().Clip(0),
                               reading.window().Clip(std::max<int64_t>(source.info().end_ns, 0))};
  size_t step = 0;
  const Progress progress = [&](double part) {
    return reading.ReportProgress(100 * step + static_cast<size_t>(100 * part), 400);
  };
  const auto ask = [&](auto answer, auto& request, auto& response) {
    *request.mutable_scope() = scope;
    absl::Status status = answer(source, request, Into(response, progress));
    ++step;
    return status;
  };

  v1::StatsRequest for_stats;
  for_stats.set_histograms(true);
  v1::IdleRequest for_idle;
  for_idle.set_bins(Overview::kMoments);
  v1::PendingRequest for_pending;
  v1::StatsResponse stats;
  v1::IdleResponse idle;
  v1::PendingResponse pending;
  RETURN_IF_ERROR(ask(Stats, for_stats, stats));
  RETURN_IF_ERROR(ask(Idle, for_idle, idle));
  RETURN_IF_ERROR(ask(Pending, for_pending, pending));
  ASSIGN_OR_RETURN(const Overview overview, TakeOverview(reading, window));
  ASSIGN_OR_RETURN(const std::string ranks, overview.ranks.size() < 2
                                                ? absl::StatusOr<std::string>("")
                                                : RanksSection(reading, scope, stats, progress));
  return out(absl::StrCat(
      Heading(source.info(), stats.coverage()),
      Section("Device use", "The share of each moment in which a kernel or a transfer ran.",
              DeviceUseChart(idle, window)),
      Section("Timeline", "Each thread's three outermost spans, at 500 moments.",
              TimelineChart(overview, window)),
      Section("Durations", "The names with the most time, on a logarithmic axis.",
              HistogramCharts(stats)),
      Section("Where the time goes",
              "Self time leaves out nested spans. Device time is charged to the spans around each "
              "launch.",
              TablesHtml(TablesOf(stats, for_stats, kMostRows))),
      Section("Why the device is idle", "What the thread that launched the next work was doing.",
              TablesHtml(TablesOf(idle, 8))),
      ranks,
      Section("Open at the end", "Spans and launches that had not ended.",
              TablesHtml(TablesOf(pending, kMostRows))),
      "</html>\n"));
}

}  // namespace tracer::query
