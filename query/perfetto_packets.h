// Writes Perfetto's TracePackets on one sequence. The few fields that we need are encoded here,
// by their numbers in Perfetto's protos, so that no event costs an allocation.
#ifndef QUERY_PERFETTO_PACKETS_H_
#define QUERY_PERFETTO_PACKETS_H_

#include <string>
#include <string_view>

#include "absl/container/flat_hash_map.h"
#include "storage/args.h"

namespace tracer::query {

class PerfettoPackets {
 public:
  enum Type { kBegin = 1, kEnd = 2, kInstant = 3, kCounter = 4 };

  PerfettoPackets();

  // Each returns the new track's id.
  uint64_t ProcessTrack(int32_t pid, std::string_view name, std::string_view label);
  uint64_t ThreadTrack(int32_t pid, int32_t tid, std::string_view name);
  uint64_t Track(uint64_t parent, std::string_view name, bool is_counter = false);
  void RenameThread(uint64_t track, int32_t pid, int32_t tid, std::string_view name);

  uint64_t NameId(std::string_view name) { return Intern(names_, kEventNames, name); }
  uint64_t CategoryId(std::string_view category) {
    return Intern(categories_, kEventCategories, category);
  }

  // An event is StartEvent(), any of the next four, and FinishEvent().
  void StartEvent(Type type, uint64_t track);
  void AddName(uint64_t category_id, uint64_t name_id);
  void AddArg(const storage::Arg& arg);
  void AddCounterValue(const storage::Arg& arg);
  void AddFlow(uint64_t id, bool ends_here);
  void FinishEvent(int64_t ns);

  // The file so far. The caller takes it away.
  std::string& bytes() { return bytes_; }

 private:
  enum InternedField { kEventCategories = 1, kEventNames = 2, kAnnotationNames = 3 };
  using Table = absl::flat_hash_map<std::string, uint64_t>;

  uint64_t Intern(Table& table, InternedField field, std::string_view text);
  void WriteTrack(uint64_t id, std::string fields);
  void WritePacket();

  Table categories_;
  Table names_;
  Table keys_;
  uint64_t last_track_ = 0;
  std::string interned_;  // goes out with the next event
  std::string annotation_;
  struct {
    Type type;
    uint64_t track;
    uint64_t category_id;
    uint64_t name_id;
  } head_{};
  std::string event_;  // its other fields
  std::string packet_;
  std::string bytes_;
};

}  // namespace tracer::query

#endif  // QUERY_PERFETTO_PACKETS_H_
