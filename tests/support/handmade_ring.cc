#include "tests/support/handmade_ring.h"

#include <fcntl.h>
#include <sys/mman.h>

#include <algorithm>
#include <cstring>

#include "daemon/ingest/host_clock.h"
#include "tests/support/scratch.h"

namespace tracer::testing {
namespace {

std::string Padded(std::string bytes) {
  bytes.resize(abi::WordsFor(bytes.size()) * 8);
  return bytes;
}

}  // namespace

HandmadeRing::HandmadeRing(uint32_t chunk_count)
    : fd_(memfd_create("tracer-ring", MFD_ALLOW_SEALING)) {
  const size_t bytes = abi::RingBytes(chunk_count);
  if (ftruncate(fd(), static_cast<off_t>(bytes)) != 0) Must(ErrnoError("ftruncate"));
  fcntl(fd(), F_ADD_SEALS, F_SEAL_SHRINK | F_SEAL_GROW);
  void* memory = mmap(nullptr, bytes, PROT_READ | PROT_WRITE, MAP_SHARED, fd(), 0);
  view_ = {static_cast<abi::RingControl*>(memory), chunk_count};
  static const abi::Clock kClock = daemon::HostClock::Best();
  view_.header() = {abi::kRingMagic, abi::kRingVersion, chunk_count, 1, getpid(), fd(), kClock};
  Category("(overflow)");
}

HandmadeRing::~HandmadeRing() { munmap(view_.control, abi::RingBytes(view_.chunk_count)); }

uint32_t HandmadeRing::AddEntry(uint32_t category, const std::string& text) {
  const std::string entry =
      BytesOf(abi::NameEntry{static_cast<uint16_t>(category), static_cast<uint16_t>(text.size())}) +
      text;
  std::ranges::copy(entry, &view_.control->names[next_name_ * abi::kNameAlignment]);
  return std::exchange(next_name_, next_name_ + 1 + entry.size() / abi::kNameAlignment);
}

uint32_t HandmadeRing::Category(const std::string& category) {
  const auto [entry, is_new] = categories_.try_emplace(category, categories_.size());
  if (is_new) {
    view_.control->category_names[entry->second] = AddEntry(entry->second, category);
    abi::Store(view_.header().category_count, categories_.size());
  }
  return entry->second;
}

uint32_t HandmadeRing::Name(const std::string& category, const std::string& name) {
  uint32_t& id = names_[{Category(category), name}];
  if (id == 0) id = AddEntry(Category(category), name);
  return id;
}

void HandmadeRing::Short(int32_t tid, uint64_t tick, uint8_t kind, uint32_t name) {
  Append(tid, tick, BytesOf(uint64_t{name} << 8 | kind));
}

void HandmadeRing::Long(int32_t tid, uint64_t tick, abi::Kind kind, uint32_t name,
                        const std::string& payload, const Args& args) {
  std::string body = BytesOf(abi::LongHeader{name, 0, static_cast<uint8_t>(payload.size() / 8),
                                             static_cast<uint8_t>(args.size())}) +
                     payload;
  for (const auto& [key, value] : args) {
    body += BytesOf(abi::ArgHeader{abi::ArgType::kInt, static_cast<uint8_t>(key.size()), 8}) +
            BytesOf(value) + Padded(key);
  }
  Append(tid, tick, BytesOf((1 + body.size() / 8) << 8 | static_cast<uint8_t>(kind)) + body);
}

void HandmadeRing::Append(int32_t tid, uint64_t tick, const std::string& record) {
  Lane& lane = lanes_[tid];
  const size_t words = record.size() / 8;
  if (lane.chunk == nullptr || *lane.chunk + words > abi::kChunkWords ||
      (tick - lane.tick) >> 32 != 0) {
    if (lane.chunk != nullptr) abi::Store(*lane.chunk, *lane.chunk | abi::kSealed);
    uint64_t* owner = std::find(view_.owners(), view_.owners() + view_.chunk_count, 0);
    const auto index = static_cast<uint32_t>(owner - view_.owners());
    if (index == view_.chunk_count) Must(absl::ResourceExhaustedError("the ring is full"));
    *owner = abi::Owner(tid, lane.sequence + 1);
    lane = {view_.chunk(index), lane.sequence + 1, tick};
    *reinterpret_cast<abi::ChunkHeader*>(lane.chunk) = {abi::kChunkHeaderWords, *owner, tick, tid};
    view_.header().chunks_touched = std::max(view_.header().chunks_touched, index + 1);
    abi::Store(view_.header().claims, view_.header().claims + 1);
  }
  uint64_t* place = lane.chunk + *lane.chunk;
  record.copy(reinterpret_cast<char*>(place), record.size());
  *place |= (tick - std::exchange(lane.tick, tick)) << 32;
  abi::Store(*lane.chunk, *lane.chunk + words);
}

}  // namespace tracer::testing
