#include "cli/command_line.h"

#include "base/version.h"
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

int CommandLine::Main(int argc, char** argv) {
  try {
    app_.parse(argc, argv);
  } catch (const CLI::ParseError& error) {
    if (error.get_exit_code() != 0 && app_.get_subcommands().empty() && argv[1][0] != '-')
      return ReportParseError(
          app_, CLI::ValidationError("there is no command \"" + std::string(argv[1]) + "\""));
    return ReportParseError(app_, error);
  }
  if (app_.get_subcommands().empty()) {
    std::cerr << app_.help();
    return 2;
  }
  return verb_();
}

}  // namespace tracer::cli
