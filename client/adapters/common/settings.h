// Environment variables, as people type them.
#ifndef CLIENT_ADAPTERS_COMMON_SETTINGS_H_
#define CLIENT_ADAPTERS_COMMON_SETTINGS_H_

#include <cstdlib>
#include <sstream>
#include <string>
#include <vector>

namespace tracer::adapters {

inline std::string Trimmed(std::string text) {
  text.erase(text.find_last_not_of(" \t\r\n") + 1);
  return text.erase(0, text.find_first_not_of(" \t\r\n"));
}

// Blank counts as unset.
inline std::string Setting(const std::string& variable, const std::string& otherwise = "") {
  const char* value = secure_getenv(variable.c_str());
  const std::string text = Trimmed(value == nullptr ? "" : value);
  return text.empty() ? otherwise : text;
}

inline std::vector<std::string> SplitAtCommas(const std::string& text) {
  std::vector<std::string> items;
  std::istringstream list(text);
  for (std::string item; std::getline(list, item, ',');) {
    if (!Trimmed(item).empty()) items.push_back(Trimmed(item));
  }
  return items;
}

inline std::vector<std::string> ListSetting(const std::string& variable,
                                            const std::string& otherwise) {
  return SplitAtCommas(Setting(variable, otherwise));
}

}  // namespace tracer::adapters

#endif  // CLIENT_ADAPTERS_COMMON_SETTINGS_H_
