#include "daemon/ingest/ring_reader.h"

#include <algorithm>

#include "absl/container/flat_hash_map.h"
#include "client/abi/test_point.h"
#include "daemon/ingest/ring.h"

namespace tracer::daemon {
namespace {

// Each lane adds a part of a chunk to a pass. Past this many times its size, the pass ends anyway.
constexpr uint64_t kLargestPassFactor = 8;

// More than two processors' counters differ by.
constexpr uint64_t kSkewTicks = 1 << 20;

}  // namespace

const abi::ChunkHeader& RingReader::Header(uint32_t index) const {
  return *reinterpret_cast<const abi::ChunkHeader*>(ring_.chunk(index));
}

// Gives (owner, index) of the chunks whose headers are whole.
std::vector<std::pair<uint64_t, uint32_t>> RingReader::FindNewChunks() const {
  std::vector<std::pair<uint64_t, uint32_t>> found;
  const uint32_t touched = std::min(abi::Load(ring_.header().chunks_touched), ring_.chunk_count);
  for (uint32_t index = 0; index < touched; ++index) {
    if (adopted_[index]) continue;
    const uint64_t owner = abi::Load(ring_.owners()[index]);
    if (owner != 0 && abi::Load(Header(index).owner) == owner) found.emplace_back(owner, index);
  }
  return found;
}

absl::Status RingReader::AdoptNewChunks() {
  const uint64_t claims = abi::Load(ring_.header().claims);
  if (claims == claims_) return absl::OkStatus();
  claims_ = claims;
  adopted_.resize(ring_.chunk_count);
  // One scan can see a lane's chunk and miss the one before it. A second finds all of those.
  absl::flat_hash_map<uint32_t, uint64_t> newest;
  for (const auto& [owner, index] : FindNewChunks()) {
    uint64_t& lane_newest = newest[abi::OwnerLane(owner)];
    lane_newest = std::max(lane_newest, owner);
  }
  std::vector<std::pair<uint64_t, uint32_t>> found = FindNewChunks();
  std::ranges::sort(found);
  for (const auto& [owner, index] : found) {
    const uint32_t number = abi::OwnerLane(owner);
    if (owner > newest[number]) continue;
    if (number >= abi::kMaxLanes || abi::OwnerSequence(owner) <= lanes_[number].last_sequence) {
      return absl::DataLossError(absl::StrFormat("chunk %d claims to be number %d of lane %d",
                                                 index, abi::OwnerSequence(owner), number));
    }
    Lane& lane = lanes_[number];
    lane.last_sequence = abi::OwnerSequence(owner);
    lane.chunks.push_back({lane.last_sequence, index, abi::Load(Header(index).base_tick)});
    adopted_[index] = true;
  }
  return absl::OkStatus();
}

// The moment by which `chunks` more chunks had been filled, if so many have.
std::optional<uint64_t> RingReader::BacklogCut(uint32_t chunks) const {
  std::vector<uint64_t> starts;
  for (const auto& [number, lane] : lanes_) {
    auto chunk = lane.chunks.begin();
    for (uint32_t i = 0; i < chunks && ++chunk != lane.chunks.end(); ++i) {
      starts.push_back(chunk->base_tick);
    }
  }
  if (starts.size() < chunks) return std::nullopt;
  std::ranges::nth_element(starts, starts.begin() + chunks - 1);
  return starts[chunks - 1];
}

absl::Status RingReader::ReadLane(uint32_t number, Lane& lane, uint64_t cut, uint64_t most_words,
                                  Pass& pass, absl::FunctionRef<absl::Status(const Slice&)> take) {
  while (!lane.chunks.empty() && pass.words < most_words) {
    const Chunk& chunk = lane.chunks.front();
    const abi::ChunkHeader& header = Header(chunk.index);
    if (lane.offset == 0) {
      lane.offset = abi::kChunkHeaderWords;
      lane.tick = chunk.base_tick;
    }
    // Pairs with the client's store, which follows the records.
    const uint64_t head = abi::Load(header.head);
    const auto published = static_cast<uint32_t>(head);
    if (published < lane.offset || published > abi::kChunkWords) {
      return absl::DataLossError(absl::StrFormat("chunk %d claims %d words after %d were read",
                                                 chunk.index, published, lane.offset));
    }
    const bool has_next = lane.chunks.size() > 1;
    if (published != lane.offset) {
      const std::string name = CopyLabel(header.thread_name);
      Slice slice{
          number,    chunk.sequence,        ring_.chunk(chunk.index),        lane.offset, published,
          lane.tick, abi::Load(header.tid), abi::Load(header.thread_serial), name};
      if (!has_next || std::next(lane.chunks.begin())->base_tick > cut) {
        // A stamp from the future would otherwise hold its lane up.
        const uint64_t future = clock_.Now() + kSkewTicks;
        Slice rest = slice;
        rest.SkipWhile([&](uint32_t, uint64_t tick) { return tick <= cut || tick > future; });
        slice.end = rest.begin;
        lane.tick = rest.tick;
      }
      if (slice.end != slice.begin) RETURN_IF_ERROR(take(slice));
      pass.words += slice.end - slice.begin;
      lane.offset = slice.end;
    }
    if (lane.offset != published || (!has_next && (head & abi::kSealed) == 0)) break;
    finished_.push_back(chunk.index);
    lane.chunks.pop_front();
    lane.offset = 0;
  }
  return absl::OkStatus();
}

absl::StatusOr<RingReader::Pass> RingReader::Read(
    uint32_t chunks, absl::FunctionRef<absl::Status(const Slice&)> take) {
  const uint64_t now = clock_.Now();
  RETURN_IF_ERROR(AdoptNewChunks());
  const uint64_t cut = std::min(BacklogCut(chunks).value_or(now), now);
  Pass pass{0, cut, cut != now};
  const uint64_t most_words = kLargestPassFactor * chunks * abi::kChunkWords;
  auto lane = lanes_.lower_bound(std::exchange(first_lane_, 0));
  for (size_t left = lanes_.size(); left > 0; --left) {
    if (lane == lanes_.end()) lane = lanes_.begin();
    RETURN_IF_ERROR(ReadLane(lane->first, lane->second, cut, most_words, pass, take));
    first_lane_ = lane->first + 1;
    lane = lane->second.chunks.empty() ? lanes_.erase(lane) : std::next(lane);
    if (pass.words >= most_words) return Pass{pass.words, std::nullopt, true};
  }
  first_lane_ = 0;
  return pass;
}

void RingReader::Release() {
  for (const uint32_t index : finished_) {
    adopted_[index] = false;
    abi::Store(ring_.owners()[index], 0);
    TRACER_TEST_POINT("chunk_freed");
  }
  finished_.clear();
  __atomic_add_fetch(&ring_.header().releases, 1, __ATOMIC_RELEASE);
}

}  // namespace tracer::daemon
