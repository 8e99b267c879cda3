// The ring's name table, its categories and their gates. Looking up takes no lock.
// All of these require a process that has a ring.
#ifndef CLIENT_NAMES_H_
#define CLIENT_NAMES_H_

#include <cstdint>
#include <cstring>
#include <iterator>
#include <string_view>

#include "client/process.h"

namespace tracer::client {

// Run-time names may not fill the table, so that sites reached later still get their ids.
enum class NameSource { kRunTime, kFixed };

// Null gives "". Text past `limit` bytes is cut.
inline std::string_view Text(const char* text, size_t limit) {
  return text == nullptr ? "" : std::string_view(text, strnlen(text, limit));
}

// Returns the id of `name` in `category`, or 0 if the table has no room for it.
uint32_t InternName(Process& process, uint32_t category, std::string_view name, NameSource source);

// A place among the recent names, and the bits that tell addresses with the same place apart.
struct RecentName {
  RecentName(Process& process, const char* text)
      : hash(reinterpret_cast<uintptr_t>(text) * 0x9e3779b97f4a7c15 >> 32),
        word(process.recent_names[hash % std::size(process.recent_names)]) {}

  void Set(uint32_t id) const { abi::Store(word, hash / abi::kNameIds * abi::kNameIds + id); }
  // Past the last id if it is another address's.
  uint32_t id() const { return abi::Load(word) ^ hash / abi::kNameIds * abi::kNameIds; }

  const uint32_t hash;
  uint32_t& word;
};

// The id that this address gave last time, if it still holds that text. Else 0.
inline uint32_t RecallName(Process& process, uint32_t category, const char* text) {
  const uint32_t id = RecentName(process, text).id();
  if (id >= abi::kNameIds) return 0;
  const auto* entry = reinterpret_cast<const abi::NameEntry*>(
      &process.ring().control->names[id * abi::kNameAlignment]);
  const bool holds = text != nullptr && entry->category == category &&
                     strncmp(text, reinterpret_cast<const char*>(entry + 1), entry->size) == 0 &&
                     text[entry->size] == '\0';
  return holds ? id : 0;
}

// A large table is slower to search than a name is to copy. So once it is large, only a sample of
// the names that are not recalled is looked up: the frequent ones still get their ids.
inline bool WorthInterning(const Process& process) {
  constexpr uint32_t kLargeTableBytes = 64 << 10;
  constexpr uint32_t kOneIn = 251;  // a prime, so as not to keep in step with a program's loop
  [[gnu::tls_model("initial-exec")]] static thread_local uint32_t misses;
  return abi::Load(process.names_used) < kLargeTableBytes / abi::kNameAlignment ||
         ++misses % kOneIn == 0;
}

// Returns the category's index, with its gate set.
uint32_t InternCategory(Process& process, std::string_view name);

// Gives a new name table the entries that are always there. Requires the lock.
void StartNames(Process& process);

// Sets each gate that the daemon has not set. Requires the lock.
void GuessGates(Process& process);

}  // namespace tracer::client

#endif  // CLIENT_NAMES_H_
