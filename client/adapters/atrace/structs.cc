#include "client/adapters/atrace/structs.h"

#include <algorithm>
#include <deque>
#include <map>
#include <mutex>
#include <set>
#include <utility>

#include "client/adapters/common/immortal.h"

namespace tracer::atrace {
namespace {

constexpr size_t kMostFieldsShown = 64;
// A destroyed entry stays readable, and is not handed out again before this many others.
constexpr size_t kEntriesSetAside = 1024;

// An entry's `list` is a number, so that a stale or made-up one is never followed.
struct Registry {
  std::mutex mutex;
  std::map<void*, std::vector<Field>> lists;
  uintptr_t lists_ever = 0;
  std::set<TraceStructEntry*> entries;
  std::deque<TraceStructEntry*> destroyed;
};

bool IsType(uint8_t type) { return type % 100 <= TRACE_STRUCT_FIELD_TYPE_UINT64 && type < 200; }

}  // namespace

std::optional<std::vector<Struct>> TakeStructs(const TraceAttr& attr) {
  Registry& registry = adapters::The<Registry>();
  const std::lock_guard lock(registry.mutex);
  std::vector<Struct> structs;
  for (uint8_t type = 0; type < TRACE_STRUCT_ENTRY_MAX_NUM; ++type) {
    const TraceStructEntry* entry = attr.handle[type];
    if (entry == nullptr) continue;
    const auto list = registry.lists.find(entry->list);
    if (list == registry.lists.end()) return std::nullopt;
    if (!list->second.empty())
      structs.push_back(
          {{entry->name, strnlen(entry->name, TRACE_NAME_LENGTH - 1)}, type, list->second});
  }
  for (TraceStructEntry* entry : attr.handle) {
    if (entry != nullptr) registry.lists.erase(std::exchange(entry->list, nullptr));
  }
  return structs;
}

tracer_schema SchemaOf(tracer_category category, const std::vector<Field>& fields) {
  std::vector<tracer_field> shown;
  size_t offset = 0;
  for (const Field& field : fields) {
    if (shown.size() == kMostFieldsShown || offset > UINT16_MAX) break;
    const int element = field.type % 100;
    const auto size =
        static_cast<uint16_t>(element == TRACE_STRUCT_FIELD_TYPE_CHAR ? 1 : 1 << (element - 1) / 2);
    const auto count =
        static_cast<uint16_t>(field.type < TRACE_STRUCT_ARRAY_TYPE_CHAR ? 1 : field.bytes / size);
    const bool is_text = element == TRACE_STRUCT_FIELD_TYPE_CHAR ||
                         (size == 1 && field.mode == TRACE_STRUCT_SHOW_MODE_CHAR);
    const tracer_arg_type type = is_text                                    ? TRACER_TYPE_STRING
                                 : field.mode == TRACE_STRUCT_SHOW_MODE_HEX ? TRACER_TYPE_HEX
                                 : field.mode == TRACE_STRUCT_SHOW_MODE_BIN ? TRACER_TYPE_BINARY
                                 : element % 2 == 1                         ? TRACER_TYPE_INT
                                                                            : TRACER_TYPE_UINT;
    if (count != 0) shown.push_back({field.name, type, static_cast<uint16_t>(offset), size, count});
    offset += size_t{size} * count;
  }
  shown.reserve(1);  // no fields is a schema too, and null is not
  return tracer_schema_register(category, shown.data(), shown.size());
}

}  // namespace tracer::atrace

using tracer::adapters::The;
using tracer::atrace::Registry;

void* AtraceStructEntryListInit() {
  Registry& registry = The<Registry>();
  const std::lock_guard lock(registry.mutex);
  // NOLINTNEXTLINE(performance-no-int-to-ptr): a number, so that a stale one is never valid again
  return registry.lists.try_emplace(reinterpret_cast<void*>(++registry.lists_ever)).first->first;
}

void AtraceStructEntryName(TraceStructEntry* entry, const char* name) {
  if (entry != nullptr && tracer::atrace::IsName(name)) memcpy(entry->name, name, strlen(name) + 1);
}

void AtraceStructItemSet(TraceStructEntry* entry, const char* name, uint8_t type, uint8_t mode,
                         uint16_t length) {
  if (entry == nullptr || !tracer::atrace::IsName(name) || !tracer::atrace::IsType(type) ||
      mode > TRACE_STRUCT_SHOW_MODE_CHAR)
    return;
  Registry& registry = The<Registry>();
  const std::lock_guard lock(registry.mutex);
  const auto list = registry.lists.find(entry->list);
  if (list == registry.lists.end()) return;
  list->second.push_back({"", type, mode, length});
  std::copy_n(name, strlen(name), list->second.back().name);
}

void AtraceStructEntryExit(TraceStructEntry* entry) {
  if (entry == nullptr) return;
  Registry& registry = The<Registry>();
  const std::lock_guard lock(registry.mutex);
  registry.lists.erase(std::exchange(entry->list, nullptr));
}

TraceStructEntry* AtraceStructEntryCreate(const char* name) {
  TraceStructEntry fresh{"", AtraceStructEntryListInit()};
  AtraceStructEntryName(&fresh, name);
  Registry& registry = The<Registry>();
  const std::lock_guard lock(registry.mutex);
  if (registry.destroyed.size() <= tracer::atrace::kEntriesSetAside)
    registry.destroyed.push_front(new TraceStructEntry);
  TraceStructEntry* entry = registry.destroyed.front();
  registry.destroyed.pop_front();
  *entry = fresh;
  return *registry.entries.insert(entry).first;
}

void AtraceStructEntryDestroy(TraceStructEntry* en) {
  Registry& registry = The<Registry>();
  const std::lock_guard lock(registry.mutex);
  if (registry.entries.erase(en) == 0) return;
  registry.lists.erase(std::exchange(en->list, nullptr));
  registry.destroyed.push_back(en);
}

void AtraceStructItemFieldSet(TraceStructEntry* en, const char* item, uint8_t type, uint8_t mode,
                              uint16_t len) {
  AtraceStructItemSet(en, item, type, mode, len);
}

void AtraceStructItemArraySet(TraceStructEntry* en, const char* item, uint8_t type, uint8_t mode,
                              uint16_t len) {
  AtraceStructItemSet(en, item, type, mode, len);
}

void AtraceStructSetAttr(TraceStructEntry* en, uint8_t type, TraceAttr* attr) {
  if (en != nullptr && attr != nullptr && type < TRACE_STRUCT_ENTRY_MAX_NUM)
    attr->handle[type] = en;
}
