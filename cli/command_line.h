// tracectl's flags and help, and which verb runs.
#ifndef CLI_COMMAND_LINE_H_
#define CLI_COMMAND_LINE_H_

#include "cli/verbs.h"
#include "flags/values.h"

namespace tracer::cli {

class CommandLine {
 public:
  CommandLine();

  int Main(int argc, char** argv);

 private:
  CLI::App& AddVerb(const char* name, const char* summary, const char* examples,
                    absl::Status (*verb)(const Invocation&));
  CLI::App& AddVerb(const char* name, const char* summary, const char* examples,
                    int (*verb)(const Invocation&));
  void AddControlVerbs();
  void AddReadingVerbs();
  void AddQuestions();
  void AddDiff();
  void AddLiveVerbs();
  void AddRowLimit(CLI::App& verb, const char* help = "Rows in each table; 0 for all. Default: 40");
  void AddQueryFilters(CLI::App& verb);
  void AddRun();
  void AddAdapters(CLI::App& verb);

  static void AddTime(CLI::App& verb, const char* flag, TimeFlag& time, const char* help);
  void AddName(CLI::App& verb, bool required = false);
  void AddSources(CLI::App& verb);
  void AddJson(CLI::App& verb) { verb.add_flag("--json", invocation_.json, "Print JSON"); }
  void AddWindow(CLI::App& verb);
  CLI::Option* AddOutput(CLI::App& verb, const std::string& help);

  CLI::App app_{"Controls tracerd, and reads what it has recorded.", "tracectl"};
  Invocation invocation_;
  std::function<int()> verb_;  // gives the exit status
};

}  // namespace tracer::cli

#endif  // CLI_COMMAND_LINE_H_
