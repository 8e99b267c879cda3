#include "client/ring_memory.h"

#include <algorithm>

#include "client/abi/environment.h"
#include "client/names.h"

namespace tracer::client {
namespace {

uint64_t NewRingId() {
  uint64_t id = 0;
  // Early in boot there is no randomness yet, and the time is unique enough.
  syscall(SYS_getrandom, &id, sizeof(id), /*GRND_NONBLOCK*/ 1);
  return id ^ ClockNs(CLOCK_REALTIME);
}

void CopyNames(const Process& process, const abi::RingControl& from, abi::RingControl& to) {
  memcpy(to.names, from.names, process.names_used * abi::kNameAlignment);
  memcpy(to.category_names, from.category_names, process.category_count * sizeof(uint32_t));
  to.header.category_count = process.category_count;
}

}  // namespace

[[gnu::cold]] void ReadEnvironment(Process& process) {
  const char* size = getenv(abi::kRingSizeVariable);
  const int64_t bytes = size == nullptr ? -1 : abi::ParseBytes(size);
  process.chunk_count =
      std::clamp<uint64_t>((bytes < 0 ? abi::kDefaultRingBytes : bytes) / abi::kChunkBytes,
                           abi::kMinChunks, abi::kMaxChunks);
  process.labels.rank = abi::RankFromEnvironment();
  CopyLabel(process.labels.job, abi::JobFromEnvironment());
  CopyLabel(process.labels.process, program_invocation_short_name);
  process.runtime_dirs.count = 0;
  process.runtime_dirs.ReadEnvironment();
}

[[gnu::cold]] bool ReplaceRing(Process& process, bool shared) {
  const size_t bytes = abi::RingBytes(process.chunk_count);
  const int sharing = shared ? MAP_SHARED : MAP_PRIVATE;
  KeptFd file{};
  if (shared) {
    file.Reset(CreateMemoryFile("tracer-ring", bytes));
    if (fcntl(file.Get(), F_ADD_SEALS, F_SEAL_SHRINK | F_SEAL_GROW | F_SEAL_SEAL) != 0) {
      file.Reset();
      return false;
    }
  }
  const int fd = file.Get();
  auto* control = static_cast<abi::RingControl*>(Map(nullptr, bytes, sharing, fd));
  if (control == nullptr || Map(process.gates, kGateMappingBytes, sharing, fd,
                                shared ? offsetof(abi::RingControl, gates) : 0) == nullptr) {
    if (control != nullptr) munmap(control, bytes);
    file.Reset();
    return false;
  }
  madvise(control, bytes, MADV_DONTDUMP);

  abi::RingHeader& header = control->header;
  header.magic = abi::kRingMagic;
  header.version = abi::kRingVersion;
  header.chunk_count = process.chunk_count;
  header.ring_id = NewRingId();
  header.pid = getpid();
  header.ring_fd = fd;

  abi::RingControl* old = process.control;
  if (old != nullptr) CopyNames(process, *old, *control);
  abi::Store(process.claim_hint, 0);
  abi::Store(process.control, control);
  if (process.ring_is_shared) Map(old, bytes, MAP_PRIVATE);
  process.ring_is_shared = shared;
  process.ring_fd.Reset();
  process.ring_fd = file;
  process.guess.on_by_default = process.guess.exception_count = 0;
  if (process.category_count == 0) StartNames(process);
  PublishLabels(process);
  return true;
}

void PublishLabels(Process& process) {
  abi::RingHeader& header = process.control->header;
  __atomic_add_fetch(&header.labels_version, 1, __ATOMIC_ACQ_REL);
  header.labels = process.labels;
  __atomic_add_fetch(&header.labels_version, 1, __ATOMIC_RELEASE);
}

}  // namespace tracer::client
