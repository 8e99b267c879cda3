#include "client/adapters/atrace/formats.h"

#include <algorithm>
#include <array>
#include <ctime>

namespace tracer::atrace {
namespace {

using std::chrono::nanoseconds;
using std::chrono::system_clock;

struct FileHead {
  uint32_t magic = 0xd928;
  uint32_t version = 3;
  uint32_t type = 0;  // the decoder takes no other
  uint32_t struct_bytes;
  uint32_t slot_bytes;
  int32_t minutes_east;
  uint64_t created_ns;
  uint64_t kilohertz = 0;  // which makes ticks nanoseconds
  uint64_t reserved = 0;
};

struct StructHead {
  char name[TRACE_NAME_LENGTH];
  uint32_t field_count;
  uint32_t buffer_type;
};
static_assert(sizeof(FileHead) == 48 && sizeof(StructHead) == 40 && sizeof(Field) == 40);

void Put(std::string& file, const auto& object) {
  file.append(reinterpret_cast<const char*>(&object), sizeof(object));
}

tm LocalTime(system_clock::time_point time) {
  const time_t seconds = system_clock::to_time_t(time);
  tm local{};
  localtime_r(&seconds, &local);
  return local;
}

// Oldest first, with ticks turned into nanoseconds since the handle was made.
void ForEachRecord(const History& history, auto visit) {
  const Moment now = Moment::Now();
  const double ns_per_tick =
      static_cast<double>(nanoseconds(now.steady - history.created.steady).count()) /
      static_cast<double>(std::max<uint64_t>(now.tick - history.created.tick, 1));
  for (uint64_t number =
           history.submitted - std::min<uint64_t>(history.submitted, history.slot_count);
       number < history.submitted; ++number) {
    const char* slot = &history.slots[history.SlotAt(number)];
    SlotHead head{};
    memcpy(&head, slot, sizeof(head));
    const int64_t ticks =
        std::max<int64_t>(static_cast<int64_t>(head.tick - history.created.tick), 0);
    head.tick = static_cast<uint64_t>(static_cast<double>(ticks) * ns_per_tick);
    visit(head, std::string_view(slot + sizeof(head), head.length));
  }
}

}  // namespace

std::string FormatTime(system_clock::time_point time, const char* format, const char* between) {
  const tm local = LocalTime(time);
  const auto microseconds =
      static_cast<int>(time.time_since_epoch() / std::chrono::microseconds(1) % 1'000'000);
  char text[64];
  const size_t size = strftime(text, sizeof(text), format, &local);
  snprintf(text + size, sizeof(text) - size, "%s%03d%s%03d", between, microseconds / 1000, between,
           microseconds % 1000);
  return text;
}

std::string TextFile(const History& history) {
  std::string file;
  ForEachRecord(history, [&](const SlotHead& head, std::string_view payload) {
    payload = payload.substr(0, std::min<size_t>(payload.find('\0'), history.payload_bytes - 1));
    file +=
        FormatTime(history.created.wall + nanoseconds(head.tick), "%Y-%m-%d %H:%M:%S", ".") + " ";
    file += payload;
    if (!payload.empty() && !payload.ends_with('\n')) file += '\n';
  });
  return file;
}

std::string BinaryFile(const History& history) {
  std::string structs;
  Put(structs, std::array<uint32_t, 10>{static_cast<uint32_t>(history.structs.size())});
  for (const Struct& described : history.structs) {
    StructHead head{"", static_cast<uint32_t>(described.fields.size()), described.buffer_type};
    described.name.copy(head.name, sizeof(head.name) - 1);
    Put(structs, head);
    for (const Field& field : described.fields) Put(structs, field);
  }
  std::string slots;
  ForEachRecord(history, [&](const SlotHead& head, std::string_view payload) {
    Put(slots, head);
    slots.append(payload).append(history.payload_bytes - payload.size(), '\0');
  });
  const auto slot_bytes = static_cast<uint32_t>(sizeof(SlotHead) + history.payload_bytes);
  std::string file;
  Put(file,
      FileHead{.struct_bytes = static_cast<uint32_t>(structs.size()),
               .slot_bytes = static_cast<uint32_t>(slots.size()),
               .minutes_east = static_cast<int32_t>(LocalTime(history.created.wall).tm_gmtoff / 60),
               .created_ns = static_cast<uint64_t>(
                   nanoseconds(history.created.wall.time_since_epoch()).count())});
  file += structs;
  Put(file, std::array<uint32_t, 4>{slot_bytes, history.payload_bytes,
                                    static_cast<uint32_t>(slots.size() / slot_bytes)});
  return file + slots;
}

}  // namespace tracer::atrace
