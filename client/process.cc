#include "client/process.h"

#include <linux/futex.h>
#include <pthread.h>

#include <cstdlib>
#include <cstring>

#include "tracer/tracer.h"

__thread tracer_thread tracer_this_thread;

namespace tracer::client {
namespace {

// Names the mapping in /proc/self/maps. That is the one place where a static copy, whose symbols
// are not exported, can be found, and it outlasts the unloading of the library that made it.
#define TRACER_PROCESS_MAPPING "tracer-client-1"

uint32_t copy_id;

[[gnu::cold]] Process* FindMapping() {
  constexpr char kEnding[] = "/memfd:" TRACER_PROCESS_MAPPING " (deleted)";
  const int fd = Open(AT_FDCWD, "/proc/self/maps", O_RDONLY);
  char text[2048];
  size_t kept = 0;
  uintptr_t found = 0;
  while (fd >= 0 && found == 0) {
    const long count = syscall(SYS_read, fd, text + kept, sizeof(text) - 1 - kept);
    if (count <= 0) break;
    text[kept + count] = '\0';
    char* line = text;
    for (char* end = nullptr; found == 0 && (end = strchr(line, '\n')) != nullptr; line = end + 1) {
      *end = '\0';
      if (strstr(line, kEnding) != nullptr) found = strtoull(line, nullptr, 16);
    }
    kept = strlen(line) % (sizeof(text) - 1);  // a line that fills the buffer is not ours
    memmove(text, line, kept);
  }
  Close(fd);
  return reinterpret_cast<Process*>(found);  // NOLINT(performance-no-int-to-ptr)
}

[[gnu::cold]] Process* CreateMapping() {
  void* local = MapWipedOnFork(sizeof(ForkLocal));
  void* gates = Map(nullptr, kGateMappingBytes, MAP_PRIVATE);
  if (local == nullptr || gates == nullptr) return nullptr;
  // Without the file, the mapping is anonymous and other copies make their own.
  const int fd = CreateMemoryFile(TRACER_PROCESS_MAPPING, sizeof(Process));
  auto* process = static_cast<Process*>(Map(nullptr, sizeof(Process), MAP_PRIVATE, fd));
  Close(fd);
  if (process == nullptr) return nullptr;
  // Only the first page needs the name. A private file mapping pays twice for each touched page.
  const size_t page = getpagesize();
  Map(reinterpret_cast<char*>(process) + page, sizeof(Process) - page, MAP_PRIVATE);
  process->local = static_cast<ForkLocal*>(local);
  process->local->owner = getpid();
  process->gates = static_cast<uint8_t*>(gates);
  return process;
}

void MarkExited(Process& process, bool exited) {
  if (abi::Load(process.local->pid) == getpid()) abi::Store(process.ring().header().exited, exited);
}

// The wiped pages already keep a child out of its parent's ring. This makes it join at its first
// trace point, and lets the daemon see the parent's socket close.
void AfterForkInChild() {
  const KeepErrno keep_errno;
  tracer_this_thread = {};
  this_process->local->lock = 0;
  this_process->local->pid = 0;
  this_process->local->owner = getpid();
  this_process->socket.Reset();
  this_process->ring_fd.Reset();
}

// The loader runs constructors one at a time, so two copies cannot both create the mapping.
[[gnu::constructor(101)]] void OnLoad() {
  const KeepErrno keep_errno;
  Process* process = FindProcess();
  if (process == nullptr) return;
  __atomic_add_fetch(&process->copies_loaded, 1, __ATOMIC_RELAXED);
  MarkExited(*process, false);
  pthread_atfork(nullptr, nullptr, AfterForkInChild);
}

// Tears nothing down: other threads and later destructors may still emit.
[[gnu::destructor(101)]] void OnUnload() {
  if (this_process == nullptr) return;
  if (__atomic_sub_fetch(&this_process->copies_loaded, 1, __ATOMIC_RELAXED) == 0) {
    MarkExited(*this_process, true);
  }
}

}  // namespace

Process* FindProcess() {
  if (this_process != nullptr) [[likely]]
    return this_process;
  const KeepErrno keep_errno;
  Process* process = FindMapping();
  if (process == nullptr) process = CreateMapping();
  if (process != nullptr) copy_id = __atomic_add_fetch(&process->copies_ever, 1, __ATOMIC_RELAXED);
  return this_process = process;
}

uint32_t CopyId() { return copy_id; }

enum LockState : uint32_t { kFree, kHeld, kHeldWithWaiters };

Lock::Lock(Process& process, Mode mode) : word_(process.local->lock) {
  sigset_t all;
  sigfillset(&all);
  sigprocmask(SIG_BLOCK, &all, &saved_signals_);
  uint32_t expected = kFree;
  if (__atomic_compare_exchange_n(&word_, &expected, kHeld, false, __ATOMIC_ACQUIRE,
                                  __ATOMIC_RELAXED)) {
    return;
  }
  held_ = mode == kWait;
  while (held_ && __atomic_exchange_n(&word_, kHeldWithWaiters, __ATOMIC_ACQUIRE) != kFree) {
    syscall(SYS_futex, &word_, FUTEX_WAIT_PRIVATE, kHeldWithWaiters, nullptr);
  }
}

Lock::~Lock() {
  if (held_ && __atomic_exchange_n(&word_, kFree, __ATOMIC_RELEASE) == kHeldWithWaiters) {
    syscall(SYS_futex, &word_, FUTEX_WAKE_PRIVATE, 1);
  }
  sigprocmask(SIG_SETMASK, &saved_signals_, nullptr);
}

}  // namespace tracer::client
