#include "flags/man_page.h"

#include <CLI/CLI.hpp>
#include <iostream>

#include "absl/strings/ascii.h"
#include "absl/strings/str_format.h"
#include "absl/strings/str_replace.h"
#include "absl/strings/str_split.h"
#include "base/version.h"

namespace tracer {
namespace {

std::string Roff(absl::string_view text) {
  return "\\&" +
         absl::StrReplaceAll(text, {{"\\", "\\e"}, {"-", "\\-"}, {"'", "\\(aq"}, {"`", "\\(ga"}});
}

void PrintFlagsAndFooter(const CLI::App& app) {
  for (const CLI::Option* option : app.get_options()) {
    if (option->get_group().empty() ||
        (option == app.get_help_ptr() && app.get_parent() != nullptr))
      continue;
    std::cout << ".TP\n\\fB" << Roff(option->get_name(/*positional=*/false, /*all_options=*/true))
              << "\\fR " << Roff(option->get_expected_max() == 0 ? "" : option->get_type_name())
              << "\n"
              << Roff(option->get_description()) << "\n";
  }
  std::cout << ".PP\n";
  for (const absl::string_view line : absl::StrSplit(app.get_footer(), '\n'))
    std::cout << Roff(line) << "\n.br\n";
}

}  // namespace

void AddManPage(CLI::App& app, int section, const char* see_also) {
  const auto print = [&app, section, see_also] {
    const std::string& name = app.get_name();
    const std::vector<const CLI::App*> verbs = std::as_const(app).get_subcommands({});
    std::cout << absl::StrFormat(
        ".TH %s %d \"\" \"tracer %s\"\n.ad l\n.nh\n.SH NAME\n%s \\- %s\n"
        ".SH SYNOPSIS\n.B %s\n%s[OPTIONS]\n.SH OPTIONS\n",
        absl::AsciiStrToUpper(name), section, kVersion, name, app.get_description(), name,
        verbs.empty() ? "" : "COMMAND ");
    PrintFlagsAndFooter(app);
    if (!verbs.empty()) std::cout << ".SH COMMANDS\n";
    for (const CLI::App* verb : verbs) {
      std::cout << ".SS " << verb->get_name() << "\n" << Roff(verb->get_description()) << "\n";
      PrintFlagsAndFooter(*verb);
    }
    std::cout << ".SH SEE ALSO\n" << see_also << ", and the manual in share/doc/tracer.\n";
    throw CLI::Success();
  };
  app.add_flag_callback("--man", print)->group("");
}

}  // namespace tracer
