#include "query/tables.h"

#include <algorithm>
#include <cmath>

#include "absl/strings/ascii.h"
#include "absl/strings/str_join.h"
#include "base/status.h"
#include "base/text.h"
#include "query/messages.h"
#include "query/wording.h"

namespace tracer::query {
namespace {

using Cells = std::vector<std::string>;
using Item = v1::PendingResponse::Item;

// Also drops empty tables, and the columns that no row fills.
TextTables Trimmed(TextTables tables, size_t most_rows) {
  std::erase_if(
      tables, [](const TextTable& table) { return table.rows.empty() && !table.headings.empty(); });
  for (TextTable& table : tables) {
    if (most_rows != 0 && table.rows.size() > most_rows) {
      table.note = absl::StrCat("and ", FormatCount(table.rows.size() - most_rows),
                                " more; --limit 0 shows all");
      table.rows.resize(most_rows);
    }
    for (auto column = std::ssize(table.headings); column-- > 0;) {
      if (std::ranges::any_of(table.rows,
                              [column](const Cells& row) { return !row[column].empty(); }))
        continue;
      table.headings.erase(table.headings.begin() + column);
      for (Cells& row : table.rows) row.erase(row.begin() + column);
    }
  }
  return tables;
}

std::string Percent(int64_t part, int64_t whole) {
  return absl::StrFormat(
      "%.1f%%", whole == 0 ? 0 : 100 * static_cast<double>(part) / static_cast<double>(whole));
}
std::string IfAny(uint64_t count) { return count == 0 ? "" : FormatCount(count); }

// With as much again on either side.
std::string WindowAround(int64_t ts_ns, int64_t dur_ns) {
  const int64_t margin_ns = std::max<int64_t>(dur_ns, 1000);
  return absl::StrCat("--from ", Moment(std::max<int64_t>(ts_ns - margin_ns, 0)), " --to ",
                      Moment(ts_ns + dur_ns + margin_ns));
}

std::string NameOf(const v1::Process& process, bool with_host) {
  return absl::StrCat(process.name(), " (", with_host ? process.host() + ", " : "", "pid ",
                      process.pid(),
                      process.has_rank() ? absl::StrCat(", rank ", process.rank()) : "", ")");
}

std::string NameOf(const v1::Activity& activity) {
  if (activity.kind() == v1::Activity::SPAN)
    return absl::StrCat(activity.category(), ": ", activity.name());
  if (activity.kind() == v1::Activity::NO_SPAN) return "(no span was open)";
  return activity.kind() == v1::Activity::LAUNCHED ? "(launched, and not yet started)"
                                                   : "(the launch is not in the trace)";
}

Cells CellsOf(const v1::StatsRow& row) {
  const auto of_finished = [&row](auto ns) {
    return row.count() == 0 ? "-" : FormatDuration(static_cast<double>(ns));
  };
  Cells cells = {
      FormatCount(row.count()),
      Duration(row.total_ns()),
      row.kind() == v1::Event::SPAN ? Duration(row.self_ns()) : "",
      row.device_ns() == 0 ? "" : Duration(row.device_ns()),
      of_finished(row.mean_ns()),
      of_finished(row.p50_ns()),
      of_finished(row.p99_ns()),
      of_finished(row.max_ns()),
      row.has_mean_launch_delay_ns() ? FormatDuration(row.mean_launch_delay_ns()) : "",
      row.has_bytes_per_second()
          ? FormatBytes(static_cast<uint64_t>(std::min(row.bytes_per_second(), 1e19))) + "/s"
          : ""};
  cells.insert(cells.end(), row.group().begin(), row.group().end());
  cells.push_back(row.category());
  cells.push_back(row.unfinished() == 0
                      ? row.name()
                      : absl::StrCat(row.name(), " (+", row.unfinished(), " unfinished)"));
  return cells;
}

Cells CellsOf(const Item& item) {
  static constexpr const char* kStates[] = {"", "open", "queued", "running", "not completed"};
  std::string what = absl::StrCat(item.category(), ": ");
  for (const std::string& name : item.stack()) absl::StrAppend(&what, name, " > ");
  absl::StrAppend(&what, item.name(), item.work().empty() ? "" : " > ", item.work());
  for (const v1::Argument& argument : item.args())
    absl::StrAppend(&what, " ", argument.key(), "=", TextOf(argument));
  return {absl::StrCat(item.tid()),
          item.thread_name(),
          Duration(item.age_ns()),
          Moment(item.ts_ns()),
          item.has_end_ns() ? Moment(item.end_ns()) : "",
          kStates[Item::State_IsValid(item.state()) ? item.state() : 0],
          what};
}

std::string Summary(const v1::RanksResponse& ranks) {
  const bool by_end = ranks.edge() == v1::RanksRequest::END;
  const v1::RanksResponse::Rank& late = ranks.ranks(0);
  if (late.times_last() == 0) return "No instance is on two ranks.";
  return absl::StrCat(
      "Rank ", late.rank(), " is the latest: it ", by_end ? "finished" : "arrived", " last in ",
      FormatCount(late.times_last()), " of ", FormatCount(ranks.matches()), ", by ",
      Duration(late.late_ns() / static_cast<int64_t>(late.times_last())), " on average",
      late.doing().empty() ? "" : ", through extra time in " + NameOf(late.doing(0)), ".");
}

std::string NameOf(const v1::IdleResponse::Device& device) {
  return absl::StrCat(device.name(), " #", device.index(), " in ", NameOf(device.process(), false));
}

}  // namespace

TextTables TablesOf(const v1::StatsResponse& stats, const v1::StatsRequest& request,
                    size_t most_rows) {
  Cells headings = {"count", "total", "self", "device",       "mean",
                    "p50",   "p99",   "max",  "launch delay", "bandwidth"};
  for (const std::string& group : request.group_by()) headings.push_back("<" + group);
  headings.insert(headings.end(), {"<category", "<name"});
  TextTables tables = {
      {"Host", headings},
      {"Device", headings},
      {"Slowest", {"duration", "x median", "pid", "tid", "<window to cut out", "<name"}}};
  for (const v1::StatsRow& row : stats.rows()) {
    tables[row.kind() == v1::Event::DEVICE ? 1 : 0].rows.push_back(CellsOf(row));
    for (const v1::StatsRow::Instance& one : row.slowest()) {
      tables[2].rows.push_back(
          {Duration(one.dur_ns()),
           absl::StrFormat("%.1f", static_cast<double>(one.dur_ns()) /
                                       static_cast<double>(std::max<int64_t>(row.p50_ns(), 1))),
           absl::StrCat(one.pid()), absl::StrCat(one.tid()),
           WindowAround(one.ts_ns(), one.dur_ns()), row.name()});
    }
  }
  return Trimmed(std::move(tables), most_rows);
}

TextTables TablesOf(const v1::IdleResponse& idle, size_t most_rows) {
  TextTables tables;
  for (const v1::IdleResponse::Device& device : idle.devices()) {
    const int64_t length = device.to_ns() - device.from_ns();
    TextTable causes{absl::StrCat(
        NameOf(device), idle.coverage().hosts_size() > 1 ? " on " + device.process().host() : "",
        ": busy ", Duration(device.busy_ns()), " (", Percent(device.busy_ns(), length),
        "; kernels ", Duration(device.kernel_ns()), ", transfers ", Duration(device.transfer_ns()),
        "), idle ", Duration(device.idle_ns()), " in ",
        FormatCount(device.gap_count(), "gap", "gaps"))};
    if (!device.causes().empty())
      causes.headings = {"idle", "share", "<while the launching thread was in"};
    for (const v1::Activity& cause : device.causes())
      causes.rows.push_back(
          {Duration(cause.ns()), Percent(cause.ns(), device.idle_ns()), NameOf(cause)});
    TextTable gaps{"", {"longest gaps", "<window to cut out", "<mostly in"}};
    for (const v1::IdleResponse::Gap& gap : device.longest())
      gaps.rows.push_back(
          {Duration(gap.dur_ns()), WindowAround(gap.ts_ns(), gap.dur_ns()), NameOf(gap.cause())});
    tables.insert(tables.end(), {causes, gaps});
  }
  return Trimmed(std::move(tables), most_rows);
}

TextTables TablesOf(const v1::PendingResponse& pending, size_t most_rows) {
  TextTables tables;
  for (const Item& item : pending.items()) {
    const std::string title =
        NameOf(item.process(), pending.coverage().hosts_size() > 1) +
        (item.has_process_ended_ns() ? ", last recorded at " + Moment(item.process_ended_ns())
                                     : "");
    if (tables.empty() || tables.back().title != title)
      tables.push_back({title, {"tid", "<thread", "age", "since", "until", "<state", "<what"}});
    tables.back().rows.push_back(CellsOf(item));
  }
  if (pending.left_out() != 0)
    tables.push_back({absl::StrCat(FormatCount(pending.left_out()),
                                   " newer ones are left out. Select fewer processes.")});
  return Trimmed(std::move(tables), most_rows);
}

TextTables TablesOf(const v1::RanksResponse& ranks, size_t most_rows) {
  if (ranks.ranks().empty()) return {};
  TextTables tables = {{Summary(ranks),
                        {"rank", "<host", "pid", "instances", "missing", "times last",
                         "late in all", "at most", "<most extra time in"}},
                       {"Worst", {"late", "rank", "<window to cut out", "<instance"}}};
  for (const v1::RanksResponse::Rank& rank : ranks.ranks()) {
    tables[0].rows.push_back(
        {absl::StrCat(rank.rank()), ranks.coverage().hosts_size() > 1 ? rank.process().host() : "",
         absl::StrCat(rank.process().pid()), FormatCount(rank.instances()), IfAny(rank.missing()),
         FormatCount(rank.times_last()), Duration(rank.late_ns()), Duration(rank.max_late_ns()),
         rank.doing().empty()
             ? ""
             : absl::StrCat(NameOf(rank.doing(0)), " (", Duration(rank.doing(0).ns()), ")")});
  }
  for (const v1::RanksResponse::Match& match : ranks.worst()) {
    tables[1].rows.push_back({Duration(match.late_ns()), absl::StrCat(match.rank()),
                              WindowAround(match.ts_ns() - match.late_ns(), match.late_ns()),
                              absl::StrCat(match.name(), " ", match.key())});
  }
  if (const v1::RanksResponse::Match& first = ranks.first_incomplete();
      ranks.has_first_incomplete()) {
    tables.push_back({absl::StrCat(
        first.name(), " ", first.key(), ", at ", Moment(first.ts_ns()),
        ", is the first that some ranks lack: ", absl::StrJoin(first.missing_ranks(), ", "),
        ". `tracectl pending` shows where they were.")});
  }
  if (ranks.has_clock_uncertainty_ns()) {
    tables.push_back({absl::StrCat(
        "If the ranks ", ranks.edge() == v1::RanksRequest::END ? "begin" : "end",
        " it together, the hosts' clocks agree to within ", Duration(ranks.clock_uncertainty_ns()),
        ". Less lateness than that means nothing.")});
  }
  return Trimmed(std::move(tables), most_rows);
}

TextTables TablesOf(const v1::DiffResponse& diff, size_t most_rows) {
  TextTable table{
      "", {"<verdict", "change", "noise", "count", "mean", "p50", "p99", "<category", "<name"}};
  for (const v1::DiffResponse::Row& row : diff.rows()) {
    const auto both = [&row](auto text) {
      const auto side = [&](const v1::Sample& sample) {
        return sample.count() == 0 ? "-" : text(sample);
      };
      return absl::StrCat(side(row.base()), " > ", side(row.changed()));
    };
    table.rows.push_back({absl::AsciiStrToLower(v1::DiffResponse::Verdict_Name(row.verdict())),
                          row.has_change() ? absl::StrFormat("%+.1f%%", 100 * row.change()) : "",
                          row.has_noise() ? absl::StrFormat("%.1f%%", 100 * row.noise()) : "",
                          both([](const v1::Sample& s) { return FormatCount(s.count()); }),
                          both([](const v1::Sample& s) { return FormatDuration(s.mean_ns()); }),
                          both([](const v1::Sample& s) { return Duration(s.p50_ns()); }),
                          both([](const v1::Sample& s) { return Duration(s.p99_ns()); }),
                          row.category(),
                          row.name() + (row.kind() == v1::Event::DEVICE ? " (device)" : "")});
  }
  const char* verdict = diff.verdict() == v1::DiffResponse::SLOWER ? "Regression: "
                        : diff.verdict() == v1::DiffResponse::SAME ? "No regression: "
                                                                   : "No verdict: ";
  return Trimmed({table, {verdict + diff.reason() + "."}}, most_rows);
}

TextTables TablesOf(const v1::TopResponse& top, size_t most_rows) {
  const int64_t length = top.coverage().to_ns() - top.coverage().from_ns();
  TextTables tables = {{"", {"records/s", "dropped", "<process"}},
                       {"", {"self", "count", "mean", "<busiest"}},
                       {"", {"busy", "<device", "<idle mostly in"}}};
  for (const v1::TopResponse::Rate& rate : top.processes()) {
    tables[0].rows.push_back(
        {FormatCount(static_cast<uint64_t>(std::ceil(rate.records_per_second()))),
         FormatCount(rate.dropped()), NameOf(rate.process(), false)});
  }
  for (const v1::StatsRow& row : top.busiest()) {
    tables[1].rows.push_back({Percent(row.self_ns(), length), FormatCount(row.count()),
                              row.count() == 0 ? "-" : FormatDuration(row.mean_ns()),
                              absl::StrCat(row.category(), ": ", row.name(),
                                           row.kind() == v1::Event::DEVICE ? " (device)" : "")});
  }
  for (const v1::IdleResponse::Device& device : top.devices())
    tables[2].rows.push_back({Percent(device.busy_ns(), length), NameOf(device),
                              device.causes().empty() ? "" : NameOf(device.causes(0))});
  return Trimmed(std::move(tables), most_rows);
}

}  // namespace tracer::query
