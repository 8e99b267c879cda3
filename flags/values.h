// Values on a command line, as people type them.
#ifndef FLAGS_VALUES_H_
#define FLAGS_VALUES_H_

#include <CLI/CLI.hpp>
#include <functional>
#include <iostream>
#include <string>

#include "absl/strings/numbers.h"
#include "base/text.h"
#include "base/units.h"

namespace tracer {

// Makes a failure CLI11's own, with the flag's name in front.
template <typename T>
T OrThrow(const std::string& flag, absl::StatusOr<T> value) {
  if (!value.ok()) throw CLI::ValidationError(flag, std::string(value.status().message()));
  return *std::move(value);
}

inline CLI::Option* AddSizeOption(CLI::App& app, const std::string& flag, const std::string& help,
                                  const std::function<void(uint64_t)>& set) {
  return app
      .add_option_function<std::string>(
          flag, [=](const std::string& text) { set(OrThrow(flag, ParseSize(text))); }, help)
      ->type_name("SIZE");
}

inline CLI::Option* AddDurationOption(CLI::App& app, const std::string& flag,
                                      const std::string& help,
                                      const std::function<void(int64_t)>& set) {
  return app
      .add_option_function<std::string>(
          flag, [=](const std::string& text) { set(OrThrow(flag, ParseDuration(text))); }, help)
      ->type_name("DURATION");
}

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

// Prints the help or the version and returns 0, or prints one line and returns 2.
inline int ReportParseError(const CLI::App& app, const CLI::ParseError& error) {
  if (error.get_name() == "Success") return 0;
  if (error.get_exit_code() == 0) return app.exit(error);
  std::string command = app.get_name();
  for (const CLI::App* verb : app.get_subcommands()) command += " " + verb->get_name();
  std::cerr << app.get_name() << ": " << Printable(error.what()) << ". See `" << command
            << " --help`.\n";
  return 2;
}

}  // namespace tracer

#endif  // FLAGS_VALUES_H_
