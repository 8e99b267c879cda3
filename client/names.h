// The ring's name table, its categories and their gates. Looking up takes no lock.
// All of these require a process that has a ring.
#ifndef CLIENT_NAMES_H_
#define CLIENT_NAMES_H_

#include <cstdint>
#include <string_view>

#include "client/process.h"

namespace tracer::client {

// Run-time names may not fill the table, so that sites reached later still get their ids.
enum class NameSource { kRunTime, kFixed };

// Null gives "". Text past `limit` bytes is cut.
std::string_view Text(const char* text, size_t limit);

// Returns the id of `name` in `category`, or 0 if the table has no room for it.
uint32_t InternName(Process& process, uint32_t category, std::string_view name, NameSource source);

inline uint32_t& RecentName(Process& process, const char* text) {
  return process.recent_names[reinterpret_cast<uintptr_t>(text) * 0x9e3779b97f4a7c15 >> 54];
}

// The id that this address gave last time, if it still holds that text. Else 0.
inline uint32_t RecallName(Process& process, uint32_t category, const char* text) {
  const uint32_t id = abi::Load(RecentName(process, text));
  const auto* entry = reinterpret_cast<const abi::NameEntry*>(
      &process.ring().control->names[id * abi::kNameAlignment]);
  const bool holds = text != nullptr && entry->category == category &&
                     strncmp(text, reinterpret_cast<const char*>(entry + 1), entry->size) == 0 &&
                     text[entry->size] == '\0';
  return holds ? id : 0;
}

// Returns the category's index, with its gate set.
uint32_t InternCategory(Process& process, std::string_view name);

// Gives a new name table the entries that are always there. Requires the lock.
void StartNames(Process& process);

// Sets each gate that the daemon has not set. Requires the lock.
void GuessGates(Process& process);

}  // namespace tracer::client

#endif  // CLIENT_NAMES_H_
