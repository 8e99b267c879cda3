// tracectl's flags and help, and which verb runs.
#ifndef CLI_COMMAND_LINE_H_
#define CLI_COMMAND_LINE_H_

#include "absl/strings/numbers.h"
#include "base/flags.h"
#include "cli/verbs.h"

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
  void AddRules(CLI::App& verb);
  void AddRun();
  void AddAdapters(CLI::App& verb);

  static void AddTime(CLI::App& verb, const char* flag, TimeFlag& time, const char* help);
  void AddName(CLI::App& verb, bool required = false);
  void AddSources(CLI::App& verb);
  void AddJson(CLI::App& verb) { verb.add_flag("--json", invocation_.json, "Print JSON"); }
  void AddSelection(CLI::App& verb);
  void AddWindow(CLI::App& verb);
  void AddLimits(CLI::App& verb, const char* default_size);
  CLI::Option* AddOutput(CLI::App& verb, const std::string& help);

  CLI::App app_{"Controls tracerd, and reads what it has recorded.", "tracectl"};
  Invocation invocation_;
  std::function<int()> verb_;  // gives the exit status
};

// A flag that may be repeated, and takes one value each time.
inline void AddRepeated(CLI::App& verb, const char* group, const char* flag, const char* type,
                        const char* help, const std::function<void(const std::string&)>& add) {
  verb.add_option_function<std::vector<std::string>>(
          flag,
          [add](const std::vector<std::string>& values) { std::ranges::for_each(values, add); },
          help)
      ->allow_extra_args(false)
      ->type_name(type)
      ->group(group);
}

template <typename Number>
Number ParseCount(const char* flag, const std::string& text) {
  Number number = 0;
  if (absl::SimpleAtoi(text, &number) && !std::cmp_less(number, 0)) return number;
  throw CLI::ValidationError(
      flag, "\"" + text + "\" is not a whole number in range; repeat the flag for several");
}

// The API carries UTF-8 only.
inline std::string Text(const std::string& text) { return ValidUtf8(text); }

}  // namespace tracer::cli

#endif  // CLI_COMMAND_LINE_H_
