// The flags of the verbs that read.
#include "absl/strings/ascii.h"
#include "absl/strings/str_split.h"
#include "absl/strings/strip.h"
#include "cli/command_line.h"

namespace tracer::cli {
namespace {

CLI::Option* AddSingle(CLI::App& verb, const char* flag, const char* type, const char* help,
                       const std::function<void(const std::string&)>& set) {
  return verb.add_option_function<std::string>(flag, set, help)->type_name(type);
}

// A bare 5 could be 5% or 500%, and a bare 0.5 either too.
double ParsePercent(const std::string& text) {
  absl::string_view number = absl::StripAsciiWhitespace(text);
  double percent = 0;
  if ((absl::ConsumeSuffix(&number, "%") || number == "0") && absl::SimpleAtod(number, &percent) &&
      percent >= 0)
    return percent / 100;
  throw CLI::ValidationError("--threshold", "\"" + text + "\" is not a percentage, such as 5%");
}

}  // namespace

void CommandLine::AddRowLimit(CLI::App& verb, const char* help) {
  AddSingle(verb, "--limit", "N", help, [this](const std::string& v) {
    invocation_.most_rows = ParseCount<uint64_t>("--limit", v);
  });
}

void CommandLine::AddQueryFilters(CLI::App& verb) {
  v1::QueryRequest* query = &invocation_.query;
  AddRepeated(verb, "Filters", "--name", "GLOB", "Only events of this name",
              [=](const std::string& v) { query->add_names(Text(v)); });
  AddRepeated(verb, "Filters", "--thread,--tid", "TID",
              "Only this thread, by number or by a glob on its name", [=](const std::string& v) {
                int32_t tid = 0;
                absl::SimpleAtoi(v, &tid) ? query->add_tids(tid) : query->add_thread_names(Text(v));
              });
  AddRepeated(
      verb, "Filters", "--kind", "KIND", "span, instant, counter or device",
      [=](const std::string& v) {
        v1::Event::Kind kind{};
        if (!v1::Event::Kind_Parse(absl::AsciiStrToUpper(absl::StripAsciiWhitespace(v)), &kind)) {
          throw CLI::ValidationError("--kind",
                                     "\"" + v + "\" is not span, instant, counter or device");
        }
        query->add_kinds(kind);
      });
  AddDurationOption(verb, "--min-duration", "Only spans and device events at least this long",
                    [=](int64_t ns) { query->set_min_duration_ns(ns); })
      ->group("Filters");
}

void CommandLine::AddReadingVerbs() {
  CLI::App& save = AddVerb(
      "save", "Write a running or stopped session to a file",
      "  tracectl save -o all.trace\n  tracectl save night --last 10s -o hang.pftrace", Save);
  CLI::App& convert = AddVerb("convert", "Write saved traces in another format, or a part of them",
                              "  tracectl convert job.trace -o job.pftrace\n"
                              "  tracectl convert job.trace.partial/ -o job.trace",
                              Save);
  for (CLI::App* verb : {&save, &convert}) {
    AddOutput(*verb, "")->required();
    AddSources(*verb);
  }
  AddSources(AddVerb("info", "Say what a trace holds and what it lost",
                     "  tracectl info\n  tracectl info job.trace --json", Info));
  CLI::App& query = AddVerb("query", "Print events in time order",
                            "  tracectl query job.trace --kind device --min-duration 1ms\n"
                            "  tracectl query --last 2s --name 'step*' --json",
                            Query);
  AddSources(query);
  AddQueryFilters(query);
  AddRowLimit(query, "Stop after N events");
}

void CommandLine::AddQuestions() {
  CLI::App& stats = AddVerb("stats", "Where does the time go? Count and time spans and device work",
                            "  tracectl stats job.trace\n  tracectl stats --from +5s --to +10s "
                            "--by rank\n  tracectl stats job.trace --name step --slowest 5",
                            Stats);
  AddSources(stats);
  v1::StatsRequest* rows = &invocation_.stats;
  AddRepeated(stats, "Rows", "--name", "GLOB", "Only this name",
              [=](const std::string& v) { rows->add_names(Text(v)); });
  AddRepeated(stats, "Rows", "--by", "GROUP",
              "A row for each process, thread, rank, queue or arg:KEY", [=](const std::string& v) {
                for (const absl::string_view group : absl::StrSplit(v, ','))
                  rows->add_group_by(Text(std::string(group)));
              });
  AddSingle(stats, "--slowest", "N", "List each row's slowest instances",
            [=](const std::string& v) { rows->set_slowest(ParseCount<uint32_t>("--slowest", v)); })
      ->group("Rows");
  AddRowLimit(stats, "Rows in each table; 0 for all. Default: 40, or all with --json");

  CLI::App& idle = AddVerb("idle", "Why is the device idle?",
                           "  tracectl idle job.trace\n  tracectl idle --last 10s --rank 0", Idle);
  AddSources(idle);
  AddRowLimit(idle);

  CLI::App& pending = AddVerb(
      "pending", "What is open? Spans and launches, now or at any moment",
      "  tracectl pending\n  tracectl pending night --at 03:15 --process 'train*'", Pending);
  AddSources(pending);
  AddTime(pending, "--at", invocation_.to, "The moment. Default: the end");
  pending.get_option("--at")->excludes("--to")->excludes("--last");
  AddRowLimit(pending);

  CLI::App& ranks = AddVerb("ranks", "Which rank is late?",
                            "  tracectl ranks rank*.trace --name allreduce\n  tracectl ranks "
                            "--name step --key number --last 1min",
                            Ranks);
  AddSources(ranks);
  v1::RanksRequest* match = &invocation_.ranks;
  AddSingle(ranks, "--name", "GLOB", "The step or collective to match", [=](const std::string& v) {
    match->set_name(Text(v));
  })->required();
  AddRepeated(ranks, "Options", "--key", "ARGUMENT",
              "Match by this argument's value. Default: by occurrence",
              [=](const std::string& v) { match->add_keys(Text(v)); });
  AddSingle(ranks, "--edge", "EDGE",
            "Compare each begin, or each end. Default: whichever differs more",
            [=](const std::string& v) {
              v1::RanksRequest::Edge edge{};
              if (!v1::RanksRequest::Edge_Parse(
                      absl::AsciiStrToUpper(absl::StripAsciiWhitespace(v)), &edge))
                throw CLI::ValidationError("--edge", "\"" + v + "\" is not begin or end");
              match->set_edge(edge);
            });
  AddRowLimit(ranks);

  CLI::App& sql =
      AddVerb("sql", "Ask in SQL. The statement is the last argument",
              "  tracectl sql job.trace 'SELECT name, sum(dur_ns) FROM device_events GROUP BY 1'\n "
              " tracectl sql 'SELECT * FROM spans LIMIT 3'\n\n"
              "Tables: spans, instants, counters, device_events, arguments, threads, processes.",
              Sql);
  AddSources(sql);
  sql.get_option("SOURCE")->required();

  CLI::App& report = AddVerb("report", "Write the answers as one HTML page",
                             "  tracectl report job.trace -o job.html", WriteReport);
  AddOutput(report, "")->required()->description("FILE.html");
  AddSources(report);
}

void CommandLine::AddDiff() {
  CLI::App& diff = AddVerb("diff", "Did it regress? Compare two sources",
                           "  tracectl diff base.trace new.trace\n  tracectl diff base.trace "
                           "new.trace --name step --warm-up 10 --threshold 2%\n\n"
                           "The exit status is 0 for no regression, 1 for one, 2 for an error, and "
                           "3 if losses or too few samples leave it open.",
                           Diff);
  AddSources(diff);
  diff.get_option("SOURCE")->expected(2)->required()->description("The base, and then the new one");
  v1::ProfileRequest* side = invocation_.diff.mutable_base();
  AddRepeated(diff, "Options", "--name", "GLOB", "Only this name",
              [=](const std::string& v) { side->add_names(Text(v)); });
  AddSingle(diff, "--threshold", "PERCENT", "The least change that counts. Default: 5%",
            [this](const std::string& v) { invocation_.diff.set_threshold(ParsePercent(v)); });
  AddSingle(diff, "--warm-up", "N|DURATION",
            "Skip each name's first instances in each process, or the first time",
            [=](const std::string& v) {
              uint32_t count = 0;
              absl::SimpleAtoi(v, &count)
                  ? side->mutable_warm_up()->set_instances(count)
                  : side->mutable_warm_up()->set_ns(OrThrow("--warm-up", ParseDuration(v)));
            });
  AddRowLimit(diff);
}

void CommandLine::AddLiveVerbs() {
  CLI::App& tail = AddVerb("tail", "Follow a running session's events",
                           "  tracectl tail\n  tracectl tail night --min-duration 100ms", Tail);
  AddQueryFilters(tail);
  AddRowLimit(tail, "Stop after N events");
  CLI::App& top =
      AddVerb("top", "Watch processes, rates, drops, spans and devices",
              "  tracectl top\n  tracectl top night --interval 5s --count 1 --json", Top);
  AddDurationOption(top, "--interval",
                    "What each view covers, and the time between two. Default: 1s",
                    [this](int64_t ns) { invocation_.interval_ns = ns; });
  AddSingle(top, "--count", "N", "Stop after N views", [this](const std::string& v) {
    invocation_.frames = ParseCount<uint64_t>("--count", v);
  });
  AddRowLimit(top, "Rows in each table. Default: what fits");
  for (CLI::App* verb : {&tail, &top}) {
    AddName(*verb);
    invocation_.flags.AddSelection(*verb);
    AddJson(*verb);
  }
}

}  // namespace tracer::cli
