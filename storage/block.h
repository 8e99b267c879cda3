// A block: what one process did over a short time. It needs nothing outside itself to be read.
// Times are nanoseconds from the session's start. `name` fields index the block's `names`.
#ifndef STORAGE_BLOCK_H_
#define STORAGE_BLOCK_H_

#include <algorithm>
#include <cmath>
#include <compare>
#include <cstdint>
#include <string>
#include <vector>

#include "storage/bytes.h"
#include "storage/column.h"
#include "storage/loss.h"

namespace tracer::storage {

inline constexpr size_t kMaxDepth = 4096;

struct Process {
  int32_t pid;
  int32_t namespace_pid;  // as the process sees itself
  uint32_t uid;
  int64_t rank = -1;
  std::string name;
  std::string job;
  std::string notice;  // why something in it is not traced
  std::string host;

  auto operator<=>(const Process&) const = default;
  void Fields(auto& io) { io(pid, namespace_pid, uid, rank, name, job, notice, host); }
};

struct Name {
  std::string category;
  std::string name;

  bool operator==(const Name&) const = default;
  void Fields(auto& io) { io(category, name); }
};

// A straight line from the host's ticks to the session's time.
struct TimeBase {
  uint64_t tick;
  int64_t ns;
  uint64_t ns_per_tick = uint64_t{1} << 32;  // with 32 fractional bits

  int64_t ToNs(uint64_t at) const {
    const __int128 ticks = static_cast<int64_t>(at - tick);
    return ns + static_cast<int64_t>(ticks * static_cast<int64_t>(ns_per_tick) >> 32);
  }
  // For ticks that may be anything.
  int64_t ToNsClamped(uint64_t at) const;

  void Fields(auto& io) { io(tick, Time(ns), ns_per_tick); }
};

// A thread's events are a sequence of operations on its stack of open spans. The daemon has
// already paired them, so a reader needs no rules of its own.
enum Op : uint32_t {
  kBegin,    // operand: name
  kEnd,      // operand: how many open spans lie above the one that ends
  kInstant,  // operand: name
  kCounter,  // operand: name; its argument is the value
  kTrigger,  // operand: name
  kLoneEnd,  // an end whose begin is not in the trace; operand: a name of its category
  kAbandon,  // like kEnd, for a span whose end was lost; it is not a record
};

inline constexpr uint32_t kHasArgs = 8;
constexpr uint32_t Symbol(uint32_t op, uint32_t operand) { return operand << 4 | op; }
constexpr Op SymbolOp(uint32_t symbol) { return static_cast<Op>(symbol & 7); }
constexpr uint32_t SymbolOperand(uint32_t symbol) { return symbol >> 4; }

struct OpenSpan {
  uint32_t name;
  int64_t begin_ns;
  std::string args;

  void Fields(auto& io) { io(name, Time(begin_ns), args); }
};

struct Thread {
  int32_t tid;
  std::string name;
  int64_t last_ns;             // of its latest operation so far
  std::vector<OpenSpan> open;  // oldest first

  void Fields(auto& io) { io(tid, name, Time(last_ns), open); }
};

// Consecutive operations of one thread.
struct Run {
  Thread start;
  uint64_t base_tick;
  uint32_t op_count;
  uint32_t args_size;

  void Fields(auto& io) { io(start, base_tick, op_count, args_size); }
};

// A device, and the line that maps its clock to the session's time in this block.
struct Device {
  static constexpr int64_t kHindsightNs = 2'500'000'000;

  uint32_t name;  // its category is the runtime
  uint32_t index;
  uint64_t tick;
  int64_t ns;
  double ns_per_tick;
  double drift;      // from the nominal rate, as a fraction
  int64_t error_ns;  // negative if it is not known
  // The line rests on too little, so a reader may swap it for a later block's.
  bool provisional;
  int64_t hindsight_error_ns;  // for the kHindsightNs before the block's end

  int64_t ToNs(uint64_t at) const {
    constexpr auto kLimit = static_cast<double>(kMaxTimeNs);
    double offset = static_cast<double>(static_cast<int64_t>(at - tick)) * ns_per_tick;
    offset = offset > -kLimit ? std::min(offset, kLimit) : -kLimit;  // NaN too
    return std::clamp(ns + static_cast<int64_t>(offset + std::copysign(0.5, offset)), -kMaxTimeNs,
                      kMaxTimeNs);
  }

  void Fields(auto& io) {
    io(name, index, tick, Time(ns), ns_per_tick, drift, error_ns, provisional, hindsight_error_ns);
  }
};

// A node in a tree of nested span names. Nodes count from 1, and 0 is the root.
struct PathNode {
  uint32_t parent;  // below its own number
  uint32_t name;

  void Fields(auto& io) { io(parent, name); }
};

struct Launch {
  uint64_t id;
  uint32_t path;  // ends in the host call; 0 if the launch is not known
  int32_t tid;
  int64_t ns;
  std::vector<uint64_t> waits_for;  // ids

  void Fields(auto& io) { io(Id(id), path, tid, Time(ns), waits_for); }
};

struct DeviceEvent {
  enum Flags : uint8_t {
    kImpossible = 1,  // its stamps contradict the host's
    kRepeat = 2,      // not the first of its launch
  };

  uint32_t name;
  uint32_t device;
  uint32_t queue;
  uint8_t work;
  uint8_t flags;
  int32_t status;
  Launch launch;
  int64_t recorded_ns;
  uint64_t queued_tick;  // equals `start_tick` if unknown, as does the next
  uint64_t submitted_tick;
  uint64_t start_tick;
  uint64_t end_tick;
  std::string args;

  void Fields(auto& io) {
    io(name, device, queue, work, flags, status, launch, Time(recorded_ns), DeviceTick(queued_tick),
       DeviceTick(submitted_tick), DeviceTick(start_tick), DeviceTick(end_tick), args);
  }
};

// A launch that arrived after its device events had been stored.
struct Link {
  Launch launch;
  int64_t reach_ns;  // the start of the earliest of those events

  void Fields(auto& io) { io(launch, Time(reach_ns)); }
};

// A span that is on no thread's stack.
struct FreeSpan {
  enum Kind : uint8_t { kAsync, kTimed, kAbandoned, kLoneEnd };

  Kind kind;
  uint32_t name;
  int32_t tid;
  int64_t begin_ns;
  int64_t end_ns;
  int64_t recorded_ns;
  std::string args;

  void Fields(auto& io) {
    io(kind, name, tid, Time(begin_ns), Time(end_ns), Time(recorded_ns), args);
  }
};

// A record that is not an event.
struct Note {
  enum Kind : uint8_t {
    kAsyncBegin,   // id
    kCancel,       // id
    kDependency,   // id, the id that it waits for
    kClockSample,  // device tick, the sample's width in ns; `name` is the device's
    kUnknown,      // from a newer client: its kind
  };

  Kind kind;
  uint32_t name;
  int64_t ns;
  uint64_t first;
  uint64_t second;

  void Fields(auto& io) {
    io(kind, name, Time(ns));
    io(InSeries<uint64_t>{first, kind == kClockSample ? kDeviceTicks : kIds}, second);
  }
};

// Each part is compressed and read on its own.
struct Block {
  struct Head {
    Process process;
    TimeBase time;
    std::vector<Name> names;
    std::vector<PathNode> paths;
    std::vector<Device> devices;
    std::vector<Run> runs;
    std::vector<Loss> losses;

    void Fields(auto& io) { io(process, time, names, paths, devices, runs, losses); }
  } head;

  // The runs' operations, one after another.
  struct Columns {
    Column symbols;
    Column deltas;     // ticks since the run's previous operation
    std::string args;  // a length and the bytes, for each symbol with kHasArgs
  } columns;

  struct Rows {
    std::vector<DeviceEvent> device_events;
    std::vector<FreeSpan> spans;
    std::vector<Link> links;
    std::vector<Note> notes;

    void Fields(auto& io) { io(device_events, spans, links, notes); }
  } rows;

  // What is still open after this block. Only a stream's last block's counts.
  struct Open {
    std::vector<Thread> threads;
    std::vector<FreeSpan> spans;
    std::vector<Launch> launches;

    void Fields(auto& io) { io(threads, spans, launches); }
  } open;

  // What else a restarted daemon needs to carry on. Readers never look, and saves leave it out.
  std::string resume;
};

}  // namespace tracer::storage

#endif  // STORAGE_BLOCK_H_
