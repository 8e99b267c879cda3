// The flags of the verbs that record, and of those that look after the daemon.
#include "cli/adapters.h"
#include "cli/command_line.h"

namespace tracer::cli {

void CommandLine::AddAdapters(CLI::App& verb) {
  verb.add_option("--adapters", invocation_.adapters,
                  "Of " + AdapterNames() + ", with commas; or none. Default: all")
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

}  // namespace tracer::cli
