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

// Returns the category's index, with its gate set.
uint32_t InternCategory(Process& process, std::string_view name);

// Gives a new name table the entries that are always there. Requires the lock.
void StartNames(Process& process);

// Sets each gate that the daemon has not set. Requires the lock.
void GuessGates(Process& process);

}  // namespace tracer::client

#endif  // CLIENT_NAMES_H_
