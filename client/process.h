// The client's state for a whole process. Every copy of the client in the process (a static one,
// an adapter's, a reloaded library's) finds the same object, so each thread has one timeline.
//
// It lives in a mapping of its own, starts as zeros, holds no pointer into any copy, and is never
// freed. A change to these structs, or to Writer, needs a new name in process.cc.
#ifndef CLIENT_PROCESS_H_
#define CLIENT_PROCESS_H_

#include <csignal>
#include <cstdint>

#include "client/abi/ring.h"
#include "client/abi/socket.h"
#include "client/system.h"

namespace tracer::client {

struct Writer;

inline constexpr size_t kGateMappingBytes = 65536;

// Zeros in the child of a fork.
struct ForkLocal {
  uint32_t lock;
  int32_t pid;    // set once the process has a ring and lanes of its own
  int32_t owner;  // the process whose memory this is; 0 after a raw clone, until it has a ring
  int64_t next_poll_ns;
  uint32_t lane_count;
  uint32_t next_lane_to_sweep;
  int32_t lane_tids[abi::kMaxLanes];  // 0 for a free lane
};

// Written only under Lock, unless a field says otherwise.
struct Process {
  ForkLocal* local;
  uint8_t* gates;  // stays at one address, since sites point into it, whichever ring is current
  Writer* writers;
  uint32_t copies_loaded;  // atomic
  uint32_t copies_ever;    // atomic
  uint32_t threads_ever;

  // The ring is private memory until a daemon is found.
  abi::RingControl* control;
  uint32_t chunk_count;  // 0 until the environment has been read
  bool ring_is_shared;
  KeptFd ring_fd;
  KeptFd socket;
  abi::Clock clock;
  int64_t time_namespace_offset_ns;
  abi::Labels labels;
  uint32_t category_count;
  uint32_t names_used;  // in ids

  // Atomic. The ring's `releases` << 32 | an index below which no chunk was free at that count.
  alignas(64) uint64_t claim_hint;
  uint64_t lost_async_ends[64];  // atomic

  abi::Policy guess;
  abi::RuntimeDirs runtime_dirs;
  uint32_t recent_names[4096];  // atomic; ids, by the address that their text came from
  uint32_t name_buckets[65536];
  uint32_t name_chains[abi::kNameIds];

  abi::RingView ring() const { return {abi::Load(control), chunk_count}; }
};

// What this copy has found, if it has looked.
inline Process* this_process = nullptr;

// Returns null only if the process is out of address space.
Process* FindProcess();

// Such a child shares its parent's memory but not its descriptors, so it may start nothing.
inline bool InVforkChild(const Process& process) {
  return process.local->owner != 0 && process.local->owner != getpid();
}

// Tells this copy of the client from others in the process. Valid after FindProcess().
uint32_t CopyId();

// Guards the rare changes to Process. Signals are blocked meanwhile, so a handler can neither
// re-enter nor longjmp out, and the holder only makes calls that cannot block. Keeps errno.
class Lock {
 public:
  enum Mode { kWait, kOnlyIfFree };

  explicit Lock(Process& process, Mode mode = kWait);
  Lock(const Lock&) = delete;
  ~Lock();

  bool held() const { return held_; }

 private:
  KeepErrno keep_errno_;
  uint32_t& word_;
  sigset_t saved_signals_;
  bool held_ = true;
};

}  // namespace tracer::client

#endif  // CLIENT_PROCESS_H_
