#include "query/perfetto_packets.h"

#include <algorithm>

#include "base/status.h"
#include "base/text.h"

namespace tracer::query {
namespace {

using storage::Arg;

// Field numbers, by message.
struct Packet {
  enum { kTimestamp = 8, kSequence = 10, kEvent = 11, kInterned = 12, kFlags = 13, kTrack = 60 };
  enum { kStateCleared = 1, kNeedsState = 2 };
};
struct Descriptor {
  enum { kUuid = 1, kName = 2, kProcess = 3, kThread = 4, kParent = 5, kCounter = 8 };
  enum { kPid = 1, kTid = 2, kThreadName = 5, kProcessName = 6, kProcessLabel = 8 };
};
struct TrackEvent {
  enum { kCategory = 3, kAnnotation = 4, kType = 9, kName = 10, kTrack = 11, kInteger = 30 };
  enum { kDouble = 44, kFlow = 47, kEndingFlow = 48 };
};
struct Annotation {
  enum { kName = 1, kBool = 2, kUint = 3, kInt = 4, kDouble = 5, kString = 6, kPointer = 7 };
};

void PutVarint(std::string& out, uint32_t field, uint64_t value) {
  storage::AppendVarint(out, field << 3);
  storage::AppendVarint(out, value);
}

// For fields below 16. Returns the end.
char* PutVarint(char* at, uint32_t field, uint64_t value) {
  *at++ = static_cast<char>(field << 3);
  for (; value >= 0x80; value >>= 7) *at++ = static_cast<char>(value | 0x80);
  *at++ = static_cast<char>(value);
  return at;
}

void PutFixed(std::string& out, uint32_t field, uint64_t bits) {
  storage::AppendVarint(out, field << 3 | 1);
  out.append(reinterpret_cast<const char*>(&bits), sizeof(bits));
}

void PutBytes(std::string& out, uint32_t field, std::string_view bytes) {
  storage::AppendVarint(out, field << 3 | 2);
  storage::AppendVarint(out, bytes.size());
  out += bytes;
}

}  // namespace

PerfettoPackets::PerfettoPackets() {
  PutVarint(packet_, Packet::kFlags, Packet::kStateCleared);
  WritePacket();
}

void PerfettoPackets::WritePacket() {
  PutVarint(packet_, Packet::kSequence, 1);
  PutBytes(bytes_, 1, packet_);
  packet_.clear();
}

void PerfettoPackets::WriteTrack(uint64_t id, std::string fields) {
  PutVarint(fields, Descriptor::kUuid, id);
  PutVarint(packet_, Packet::kTimestamp, 0);
  PutBytes(packet_, Packet::kTrack, fields);
  WritePacket();
}

uint64_t PerfettoPackets::ProcessTrack(int32_t pid, std::string_view name, std::string_view label) {
  std::string process;
  PutVarint(process, Descriptor::kPid, pid);
  PutBytes(process, Descriptor::kProcessName, ValidUtf8(name));
  if (!label.empty()) PutBytes(process, Descriptor::kProcessLabel, ValidUtf8(label));
  std::string fields;
  PutBytes(fields, Descriptor::kProcess, process);
  WriteTrack(++last_track_, std::move(fields));
  return last_track_;
}

uint64_t PerfettoPackets::ThreadTrack(int32_t pid, int32_t tid, std::string_view name) {
  RenameThread(++last_track_, pid, tid, name);
  return last_track_;
}

void PerfettoPackets::RenameThread(uint64_t track, int32_t pid, int32_t tid,
                                   std::string_view name) {
  std::string thread;
  PutVarint(thread, Descriptor::kPid, pid);
  PutVarint(thread, Descriptor::kTid, tid);
  PutBytes(thread, Descriptor::kThreadName, ValidUtf8(name));
  std::string fields;
  PutBytes(fields, Descriptor::kThread, thread);
  WriteTrack(track, std::move(fields));
}

uint64_t PerfettoPackets::Track(uint64_t parent, std::string_view name, bool is_counter) {
  std::string fields;
  if (parent != 0) PutVarint(fields, Descriptor::kParent, parent);
  PutBytes(fields, Descriptor::kName, ValidUtf8(name));
  if (is_counter) PutBytes(fields, Descriptor::kCounter, "");
  WriteTrack(++last_track_, std::move(fields));
  return last_track_;
}

uint64_t PerfettoPackets::Intern(Table& table, InternedField field, std::string_view text) {
  const auto [entry, is_new] = table.try_emplace(ToAbsl(text), table.size() + 1);
  if (is_new) {
    std::string fields;
    PutVarint(fields, 1, entry->second);
    PutBytes(fields, 2, ValidUtf8(text));
    PutBytes(interned_, field, fields);
  }
  return entry->second;
}

void PerfettoPackets::StartEvent(Type type, uint64_t track) {
  event_.clear();
  head_ = {type, track};
}

void PerfettoPackets::AddName(uint64_t category_id, uint64_t name_id) {
  head_.category_id = category_id;
  head_.name_id = name_id;
}

void PerfettoPackets::AddArg(const Arg& arg) {
  annotation_.clear();
  PutVarint(annotation_, Annotation::kName, Intern(keys_, kAnnotationNames, arg.key));
  if (arg.type == Arg::kString) {
    PutBytes(annotation_, Annotation::kString, ValidUtf8(arg.text));
  } else if (arg.type == Arg::kDouble) {
    PutFixed(annotation_, Annotation::kDouble, arg.bits);
  } else {
    PutVarint(annotation_,
              arg.type == Arg::kInt    ? Annotation::kInt
              : arg.type == Arg::kBool ? Annotation::kBool
              : arg.type == Arg::kHex  ? Annotation::kPointer
                                       : Annotation::kUint,
              arg.bits);
  }
  PutBytes(event_, TrackEvent::kAnnotation, annotation_);
}

void PerfettoPackets::AddCounterValue(const Arg& arg) {
  if (arg.type == Arg::kDouble) {
    PutFixed(event_, TrackEvent::kDouble, arg.bits);
  } else if (arg.type != Arg::kInt && arg.bits > INT64_MAX) {
    PutFixed(event_, TrackEvent::kDouble, std::bit_cast<uint64_t>(static_cast<double>(arg.bits)));
  } else {
    PutVarint(event_, TrackEvent::kInteger, arg.bits);
  }
}

void PerfettoPackets::AddFlow(uint64_t id, bool ends_here) {
  PutFixed(event_, ends_here ? TrackEvent::kEndingFlow : TrackEvent::kFlow, id);
}

void PerfettoPackets::FinishEvent(int64_t ns) {
  // Nearly every packet is only these numbers, so they are laid out in place. Both lengths are one
  // byte then.
  char text[96];
  char* at = PutVarint(text + 2, Packet::kTimestamp, std::max<int64_t>(ns, 0));
  at = PutVarint(PutVarint(at, Packet::kFlags, Packet::kNeedsState), Packet::kSequence, 1);
  char* const event = at + 2;
  at = PutVarint(PutVarint(event, TrackEvent::kType, head_.type), TrackEvent::kTrack, head_.track);
  if (head_.name_id != 0)
    at = PutVarint(PutVarint(at, TrackEvent::kCategory, head_.category_id), TrackEvent::kName,
                   head_.name_id);
  if (event_.empty() && interned_.empty()) {
    text[0] = 1 << 3 | 2;
    text[1] = static_cast<char>(at - text - 2);
    event[-2] = Packet::kEvent << 3 | 2;
    event[-1] = static_cast<char>(at - event);
    bytes_.append(text, at - text);
    return;
  }
  packet_.assign(text + 2, event - 2);
  PutBytes(packet_, Packet::kEvent, event_.insert(0, event, at - event));
  if (!interned_.empty()) PutBytes(packet_, Packet::kInterned, interned_);
  interned_.clear();
  PutBytes(bytes_, 1, packet_);
  packet_.clear();
}

}  // namespace tracer::query
