// The flags that verbs share, and the verbs that record.
#include "base/version.h"
#include "cli/command_line.h"
#include "cli/output.h"
#include "cli/times.h"
#include "flags/man_page.h"

namespace tracer::cli {

CommandLine::CommandLine() {
  app_.set_version_flag("--version", std::string("tracectl ") + kVersion);
  AddManPage(app_, 1, "tracerd(8)");
  app_.require_subcommand(0, 1);
  app_.footer(
      "Examples:\n"
      "  tracectl run -o job.trace -- ./job    # needs no daemon\n"
      "  tracectl stats job.trace\n"
      "  tracectl start && ./job && tracectl stop && tracectl save -o job.pftrace\n\n"
      "The daemon is looked for in $TRACER_RUNTIME_DIR, else the user's directory, else "
      "/run/tracerd.");
  AddRun();
  AddControlVerbs();
  AddReadingVerbs();
  AddQuestions();
  AddDiff();
  AddLiveVerbs();
}

CLI::App& CommandLine::AddVerb(const char* name, const char* summary, const char* examples,
                               int (*verb)(const Invocation&)) {
  return *app_.add_subcommand(name, summary)
              ->group("Commands")
              ->footer(std::string("Examples:\n") + examples)
              ->callback([this, verb] { verb_ = [this, verb] { return verb(invocation_); }; });
}

CLI::App& CommandLine::AddVerb(const char* name, const char* summary, const char* examples,
                               absl::Status (*verb)(const Invocation&)) {
  return *AddVerb(name, summary, examples, static_cast<int (*)(const Invocation&)>(nullptr))
              .callback([this, verb] {
                verb_ = [this, verb] {
                  absl::Status status = verb(invocation_);
                  if (status.ok()) status = FlushOutput();
                  if (!status.ok()) Say(status);
                  return status.ok() ? 0 : 1;
                };
              });
}

void CommandLine::AddName(CLI::App& verb, bool required) {
  verb.add_option_function<std::string>(
          "NAME", [this](const std::string& name) { invocation_.sources = {Text(name)}; },
          required ? "The session" : "The session. Default: default")
      ->required(required)
      ->type_name("");
}

void CommandLine::AddSources(CLI::App& verb) {
  verb.add_option("SOURCE", invocation_.sources,
                  "A session's or snapshot's name, or paths of .trace files and directories. A "
                  "path has a / or "
                  "ends in .trace. Default: default")
      ->type_name("");
  invocation_.flags.AddSelection(verb);
  AddWindow(verb);
  AddJson(verb);
}

void CommandLine::AddTime(CLI::App& verb, const char* flag, TimeFlag& time, const char* help) {
  verb.add_option_function<std::string>(
          flag, [flag, &time](const std::string& text) { time = OrThrow(flag, ParseTime(text)); },
          help)
      ->type_name("TIME")
      ->group("Window");
}

void CommandLine::AddWindow(CLI::App& verb) {
  AddTime(verb, "--from", invocation_.from,
          "RFC 3339, a local time of day, +5s from the start or -5s from the end");
  AddTime(verb, "--to", invocation_.to, "Likewise");
  AddDurationOption(verb, "--last", "This long, up to the newest selected event",
                    [this](int64_t ns) { invocation_.from.point.set_before_end_ns(ns); })
      ->group("Window")
      ->excludes("--from")
      ->excludes("--to");
}

CLI::Option* CommandLine::AddOutput(CLI::App& verb, const std::string& help) {
  verb.add_flag("-f,--force", invocation_.force, "Overwrite FILE");
  return verb
      .add_option("-o,--output", invocation_.output,
                  "FILE.trace, .pftrace (Perfetto), .json, .json.gz, .csv, .folded or .html" + help)
      ->type_name("FILE");
}

void CommandLine::AddAdapters(CLI::App& verb) {
  verb.add_option("--adapters", invocation_.adapters,
                  "Of opencl, level_zero, cuda and nvtx, with commas; or none. Default: all")
      ->delimiter(',')
      ->allow_extra_args(false)
      ->type_name("LIST");
}

void CommandLine::AddRun() {
  CLI::App& run = AddVerb(
      "run", "Trace a command and its descendants under a private daemon",
      "  tracectl run -o job.trace -- ./job --size 1024\n"
      "  mpirun -n 8 tracectl run -o rank%r.trace -- ./solver\n\n"
      "The exit status is the command's, or 125 if that is 0 and the capture failed or is empty.",
      Run);
  AddOutput(run, ". %h, %p, %r and %j stand for host, pid, rank and job. Default: a unique name");
  invocation_.flags.AddLimits(run, "0");
  AddAdapters(run);
  invocation_.flags.AddSelection(run);
  run.positionals_at_end()
      ->add_option("COMMAND", invocation_.command, "The command, after --")
      ->required()
      ->type_name("");

  CLI::App& env =
      AddVerb("env", "Print the variables that trace device runtimes under a running daemon",
              "  tracectl env --no-export >job.env    # for systemd's EnvironmentFile=\n  eval "
              "\"$(tracectl env --adapters cuda,nvtx)\"",
              Env);
  AddAdapters(env);
  env.add_flag("--no-export", invocation_.no_export, "Print plain assignments");
  AddJson(env);
}

void CommandLine::AddControlVerbs() {
  CLI::App& start = AddVerb(
      "start", "Start a session",
      "  tracectl start\n  tracectl start night --max-size 4GiB --max-age 12h --process 'train*'\n"
      "  tracectl start --on-death --on-trigger 'nan*' --on-slow step=5min,before=1min",
      Start);
  AddName(start);
  invocation_.flags.AddLimits(start, "1GiB");
  start.add_flag("--resume", invocation_.resume, "If NAME exists, keep its data and go on")
      ->excludes(
          start.add_flag("--replace", invocation_.replace, "If NAME exists, delete it first"));
  invocation_.flags.AddSelection(start);
  invocation_.flags.AddRules(start);
  AddJson(start);

  CLI::App& stop = AddVerb("stop", "Stop a session, keeping its data",
                           "  tracectl stop\n  tracectl stop night", Stop);
  AddName(stop);
  AddJson(stop);
  CLI::App& snapshot = AddVerb(
      "snapshot", "Keep a window of a session safe from eviction",
      "  tracectl snapshot --last 30s\n  tracectl snapshot night --name before-upgrade", Snapshot);
  AddName(snapshot);
  snapshot.add_option("--name", invocation_.snapshot_name, "The snapshot's. Default: NAME.snapN")
      ->type_name("NAME");
  invocation_.flags.AddSelection(snapshot);
  AddWindow(snapshot);
  AddJson(snapshot);
  CLI::App& remove = AddVerb("delete", "Delete a stopped session, or a snapshot",
                             "  tracectl delete night", Delete);
  AddName(remove, /*required=*/true);
  AddJson(remove);
  CLI::App& list =
      AddVerb("list", "List the sessions and snapshots", "  tracectl list --json", List);
  AddJson(list);
  list.add_flag("--names", invocation_.names_only, "Print only their names")->excludes("--json");
  AddJson(AddVerb("status", "Show the daemon, its processes, sessions and losses",
                  "  tracectl status", Status));
  CLI::App& doctor = AddVerb(
      "doctor", "Say why a program is not being traced",
      "  tracectl doctor\n  tracectl doctor 4242\n\nThe exit status is 1 if it finds a problem.",
      Doctor);
  doctor.add_option("PID", invocation_.pid, "A running program to look at too")
      ->check(CLI::Range(1, INT32_MAX).description(""))
      ->type_name("");
  AddJson(doctor);
}

int CommandLine::Main(int argc, char** argv) {
  try {
    app_.parse(argc, argv);
  } catch (const CLI::ParseError& error) {
    return ReportParseError(app_, error);
  }
  if (app_.get_subcommands().empty()) {
    std::cerr << app_.help();
    return 2;
  }
  return verb_();
}

}  // namespace tracer::cli

int main(int argc, char** argv) { return tracer::cli::CommandLine().Main(argc, argv); }
