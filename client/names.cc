#include "client/names.h"

#include <cstring>
#include <iterator>

#include "client/abi/test_point.h"

namespace tracer::client {
namespace {

constexpr uint32_t IdsFor(size_t size) {
  return (sizeof(abi::NameEntry) + size + abi::kNameAlignment - 1) / abi::kNameAlignment;
}

constexpr uint32_t kRunTimeIds = abi::kNameIds / 4 * 3;
constexpr uint32_t kFixedIds = abi::kNameIds - abi::kMaxCategories * IdsFor(abi::kMaxCategoryBytes);

abi::NameEntry& Entry(abi::RingControl& control, uint32_t id) {
  return *reinterpret_cast<abi::NameEntry*>(&control.names[id * abi::kNameAlignment]);
}

std::string_view EntryText(const abi::NameEntry& entry) {
  return {reinterpret_cast<const char*>(&entry + 1), entry.size};
}

uint32_t& Bucket(Process& process, uint32_t category, std::string_view name) {
  uint64_t hash = category;
  const auto mix = [&hash](uint64_t word) {
    hash = (hash ^ word ^ hash >> 32) * 0x9e3779b97f4a7c15;
  };
  uint64_t word = 0;
  if (name.size() >= 8) {
    for (size_t i = 0; i + 8 < name.size(); i += 8) {
      memcpy(&word, name.data() + i, 8);
      mix(word);
    }
    memcpy(&word, name.data() + name.size() - 8, 8);
  } else {
    for (const char c : name) word = word << 8 | static_cast<uint8_t>(c);
  }
  mix(word);
  return process.name_buckets[(hash >> 48) % std::size(process.name_buckets)];
}

uint32_t Find(Process& process, const uint32_t& bucket, uint32_t category, std::string_view name) {
  // Pairs with the store in InternName(), and comes first: the ring may have been replaced.
  uint32_t id = abi::Load(bucket);
  abi::RingControl& control = *process.ring().control;
  for (; id != 0; id = process.name_chains[id]) {
    const abi::NameEntry& entry = Entry(control, id);
    if (entry.category == category && EntryText(entry) == name) break;
  }
  return id;
}

uint32_t Append(Process& process, uint32_t category, std::string_view name) {
  const uint32_t id = process.names_used;
  abi::NameEntry& entry = Entry(*process.control, id);
  entry = {static_cast<uint16_t>(category), static_cast<uint16_t>(name.size())};
  TRACER_TEST_POINT("name_half_written");
  memcpy(&entry + 1, name.data(), name.size());
  abi::Store(process.names_used, id + IdsFor(name.size()));
  return id;
}

void GuessGate(Process& process, uint32_t category) {
  abi::RingControl& control = *process.control;
  const abi::Policy& policy =
      abi::Load(control.header.policy_is_set) != 0 ? control.header.policy : process.guess;
  const std::string_view name = EntryText(Entry(control, control.category_names[category]));
  const uint8_t guess = policy.Records(abi::HashCategory(name)) ? TRACER_ABI_GATE_GUESSED_ON
                                                                : TRACER_ABI_GATE_GUESSED_OFF;
  uint8_t seen = abi::Load(process.gates[category]);
  if (seen == TRACER_ABI_GATE_ON || seen == TRACER_ABI_GATE_OFF) return;
  __atomic_compare_exchange_n(&process.gates[category], &seen, guess, false, __ATOMIC_RELEASE,
                              __ATOMIC_RELAXED);
}

uint32_t AddCategory(Process& process, std::string_view name) {
  const uint32_t category = process.category_count;
  abi::Store(process.control->category_names[category], Append(process, category, name));
  // The daemon stores a policy and then reads this count; we do the reverse. So either it sets
  // the gate, or we see its whole policy.
  __atomic_exchange_n(&process.control->header.category_count, category + 1, __ATOMIC_SEQ_CST);
  __atomic_thread_fence(__ATOMIC_SEQ_CST);
  GuessGate(process, category);
  abi::Store(process.category_count, category + 1);
  return category;
}

uint32_t FindCategory(Process& process, std::string_view name) {
  const uint32_t count = abi::Load(process.category_count);
  abi::RingControl& control = *process.ring().control;
  for (uint32_t category = 1; category < count; ++category) {
    if (EntryText(Entry(control, control.category_names[category])) == name) return category;
  }
  return abi::kOverflowCategory;
}

}  // namespace

uint32_t InternName(Process& process, uint32_t category, std::string_view name, NameSource source) {
  uint32_t& bucket = Bucket(process, category, name);
  if (const uint32_t id = Find(process, bucket, category, name); id != 0) return id;
  const uint32_t last_id =
      (source == NameSource::kRunTime ? kRunTimeIds : kFixedIds) - IdsFor(name.size());
  if (abi::Load(process.names_used) > last_id) return 0;

  const Lock lock(process);
  uint32_t id = Find(process, bucket, category, name);
  if (id != 0 || process.names_used > last_id) return id;
  id = Append(process, category, name);
  process.name_chains[id] = bucket;
  abi::Store(bucket, id);
  return id;
}

uint32_t InternCategory(Process& process, std::string_view name) {
  if (const uint32_t found = FindCategory(process, name); found != abi::kOverflowCategory) {
    return found;
  }
  const Lock lock(process);
  const uint32_t found = FindCategory(process, name);
  if (found != abi::kOverflowCategory || process.category_count == abi::kMaxCategories)
    return found;
  return AddCategory(process, name);
}

void StartNames(Process& process) {
  process.names_used = 1;  // id 0 means no name
  AddCategory(process, "(too many categories)");
}

void GuessGates(Process& process) {
  for (uint32_t category = 0; category < process.category_count; ++category) {
    GuessGate(process, category);
  }
}

}  // namespace tracer::client
