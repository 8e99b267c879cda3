#include "daemon/ingest/ring.h"

#include <fcntl.h>
#include <linux/magic.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <sys/vfs.h>
#include <unistd.h>

#include <atomic>

namespace tracer::daemon {

absl::StatusOr<std::unique_ptr<Ring>> Ring::Map(int fd) {
  // A file that can shrink, or whose pages can run out, would raise SIGBUS here.
  const int seals = fcntl(fd, F_GET_SEALS);
  struct statfs file_system {};
  struct stat file {};
  if (seals < 0 || (seals & F_SEAL_SHRINK) == 0 || fstatfs(fd, &file_system) != 0 ||
      file_system.f_type != TMPFS_MAGIC || fstat(fd, &file) != 0) {
    return absl::InvalidArgumentError("its ring is not a sealed memory file");
  }
  abi::RingHeader header{};
  if (pread(fd, &header, sizeof(header), 0) != sizeof(header) || header.magic != abi::kRingMagic) {
    return absl::InvalidArgumentError("its ring does not start with a ring's header");
  }
  if (header.version != abi::kRingVersion) {
    return absl::UnimplementedError(
        absl::StrFormat("its ring has layout %d, and this daemon reads %d. Upgrade tracerd",
                        header.version, abi::kRingVersion));
  }
  const size_t bytes = abi::RingBytes(header.chunk_count);
  if (header.chunk_count < abi::kMinChunks || header.chunk_count > abi::kMaxChunks ||
      static_cast<size_t>(file.st_size) < bytes) {
    return absl::InvalidArgumentError(
        absl::StrFormat("its ring claims %d chunks in %d bytes", header.chunk_count, file.st_size));
  }
  void* memory = mmap(nullptr, bytes, PROT_READ | PROT_WRITE, MAP_SHARED, fd, 0);
  if (memory == MAP_FAILED) return ErrnoError("its ring cannot be mapped");
  madvise(memory, bytes, MADV_DONTDUMP);
  return std::unique_ptr<Ring>(
      new Ring({static_cast<abi::RingControl*>(memory), header.chunk_count}));
}

Ring::~Ring() { munmap(view_.control, abi::RingBytes(view_.chunk_count)); }

bool Ring::ReadLabels(storage::Process& process) {
  const abi::RingHeader& header = view_.header();
  // A torn copy is replaced by the next call, since the version goes on rising.
  const uint32_t version = abi::Load(header.labels_version);
  if (version == labels_version_) return false;
  labels_version_ = version;
  process.namespace_pid = abi::Load(header.pid);
  process.rank = std::max<int64_t>(abi::Load(header.labels.rank), -1);
  process.name = CopyLabel(header.labels.process);
  process.job = CopyLabel(header.labels.job);
  process.notice = CopyLabel(header.labels.notice);
  return true;
}

std::optional<std::string> Ring::Text(uint32_t id, size_t most_bytes, uint32_t& category) const {
  if (id == 0 || id >= abi::kNameIds) return std::nullopt;
  const size_t offset = id * abi::kNameAlignment;
  const auto* entry = reinterpret_cast<const abi::NameEntry*>(&view_.control->names[offset]);
  const size_t size = abi::Load(entry->size);
  category = abi::Load(entry->category);
  if (size > most_bytes || offset + sizeof(*entry) + size > abi::kNameTableBytes) {
    return std::nullopt;
  }
  return std::string(reinterpret_cast<const char*>(entry + 1), size);
}

std::optional<storage::Name> Ring::Name(uint32_t id) const {
  uint32_t category = 0;
  std::optional<std::string> text = Text(id, abi::kMaxNameBytes, category);
  if (!text || category >= category_count()) return std::nullopt;
  return storage::Name{Category(category), *std::move(text)};
}

uint32_t Ring::category_count() const {
  return std::min(abi::Load(view_.header().category_count), abi::kMaxCategories);
}

std::string Ring::Category(uint32_t index) const {
  if (index >= abi::kMaxCategories) return "";
  const uint32_t id = abi::Load(view_.control->category_names[index]);
  return Text(id, abi::kMaxCategoryBytes, index).value_or("");
}

std::vector<uint64_t> Ring::Drops() const {
  std::vector<uint64_t> drops(category_count());
  for (uint32_t category = 0; category < drops.size(); ++category) {
    for (uint32_t stripe = 0; stripe < abi::kDropStripes; ++stripe) {
      drops[category] += abi::Load(abi::DropCount(*view_.control, category, stripe));
    }
  }
  return drops;
}

std::vector<uint64_t> Ring::SettledDrops() const {
  const uint64_t* settled = view_.control->drops_settled;
  return {settled, settled + category_count()};
}

void Ring::SettleDrops(const std::vector<uint64_t>& drops) {
  std::ranges::copy(drops, view_.control->drops_settled);
}

void Ring::SetPolicy(const abi::Policy& policy) {
  view_.header().policy = policy;
  abi::Store(view_.header().policy_is_set, 1);
  // Pairs with the fence after the client raises the count: it sees the policy, or we its category.
  std::atomic_thread_fence(std::memory_order_seq_cst);
  for (uint32_t category = 0, count = category_count(); category < count; ++category) {
    const bool on = policy.Records(abi::HashCategory(Category(category)));
    abi::Store(view_.control->gates[category], on ? TRACER_ABI_GATE_ON : TRACER_ABI_GATE_OFF);
  }
}

}  // namespace tracer::daemon
