#include "client/lanes.h"

#include <algorithm>

#include "tracer/tracer.h"

#ifdef __SANITIZE_THREAD__
extern "C" void AnnotateBenignRaceSized(const char*, int, const volatile void*, size_t,
                                        const char*);
#endif

namespace tracer::client {
namespace {

// More than one, so that ended threads never outnumber live ones by much.
constexpr uint32_t kLanesSweptPerThread = 4;

void FreeLane(Process& process, uint32_t lane) {
#ifdef __SANITIZE_THREAD__
  AnnotateBenignRaceSized(__FILE__, __LINE__, &process.writers[lane], sizeof(Writer),
                          "the kernel says that its thread has ended");
#endif
  SealChunk(process.writers[lane]);
  process.local->lane_tids[lane] = 0;
}

// Returns `lane_count` if no lane has `tid`.
uint32_t FindLane(const ForkLocal& local, int32_t tid) {
  return std::find(local.lane_tids, local.lane_tids + local.lane_count, tid) - local.lane_tids;
}

}  // namespace

Writer* AttachThread(Process& process) {
  const Lock lock(process);
  ForkLocal& local = *process.local;
  auto* current = reinterpret_cast<Writer*>(tracer_this_thread.cursor);
  if (current != nullptr && current->tid != 0) return current;  // a signal handler came first
  if (InVforkChild(process)) return nullptr;

  const auto tid = static_cast<int32_t>(syscall(SYS_gettid));
  uint32_t lane = FindLane(local, tid);
  // If this copy made the lane and the thread does not know it, the tid has been reused.
  if (lane == local.lane_count || process.writers[lane].creator == CopyId()) {
    if (lane != local.lane_count) FreeLane(process, lane);
    SweepLanes(process, kLanesSweptPerThread);
    lane = FindLane(local, 0);
    if (lane == abi::kMaxLanes) return nullptr;
    local.lane_count = std::max(local.lane_count, lane + 1);
    local.lane_tids[lane] = tid;
    Writer& writer = process.writers[lane];
    writer = {.control = writer.control,
              .sequence = writer.sequence,
              .lane = lane,
              .creator = CopyId(),
              .tid = tid,
              .thread_serial = ++process.threads_ever};
  }
  tracer_this_thread.cursor = &process.writers[lane].cursor;
  return &process.writers[lane];
}

void SealChunk(Writer& writer) {
  uint64_t* chunk = writer.cursor.chunk;
  writer.cursor.limit = 0;
  // Forgotten first: if a longjmp cuts this short, the chunk must not be written once sealed.
  writer.cursor.chunk = nullptr;
  if (chunk != nullptr) abi::Store(*chunk, abi::Load(*chunk) | abi::kSealed);
}

bool StartLanes(Process& process) {
  // A new array: after a raw clone, the one thread still points into the old, wiped one.
  auto* writers = static_cast<Writer*>(MapWipedOnFork(abi::kMaxLanes * sizeof(Writer)));
  if (writers == nullptr) return false;
  process.writers = writers;
  process.local->lane_count = 0;
  return true;
}

void SweepLanes(Process& process, uint32_t count) {
  ForkLocal& local = *process.local;
  for (count = std::min(count, local.lane_count); count > 0; --count) {
    const uint32_t lane = local.next_lane_to_sweep++ % local.lane_count;
    const int32_t tid = local.lane_tids[lane];
    if (tid != 0 && syscall(SYS_tgkill, local.pid, tid, 0) != 0 && errno == ESRCH)
      FreeLane(process, lane);
  }
}

void InterruptWriters(Process& process) {
  for (uint32_t lane = 0; lane < process.local->lane_count; ++lane) {
    abi::Store(process.writers[lane].cursor.limit, 0);
  }
}

}  // namespace tracer::client
