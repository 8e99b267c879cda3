// Every file is a sequence of frames: a fixed header and a payload, each with a checksum.
#ifndef STORAGE_FRAME_H_
#define STORAGE_FRAME_H_

#include <bit>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

namespace tracer::storage {

inline constexpr std::string_view kFrameMagic{"\x89TRACE\r\n", 8};
inline constexpr uint16_t kFormatVersion = 1;
inline constexpr uint32_t kMaxPayloadBytes = 256 << 20;

enum class FrameType : uint16_t { kSession = 1, kBlock = 2, kIndex = 3, kEnd = 4 };

// What can be known of a block without reading it.
struct BlockSummary {
  enum Flags : uint16_t {
    kHasRecords = 1,
    kHasLosses = 2,
    kHasLinks = 4,
    kHasOpen = 8,
    kEndsStream = 16,
  };

  uint64_t stream;    // one ring's stretch in one session
  uint64_t sequence;  // within the stream. In a kEnd frame, the offset of the index
  // Spans are stored where they end, so a block also matters to windows before its first record.
  int64_t reach_ns;
  int64_t first_ns;
  int64_t last_ns;
  int64_t wall_offset_ns;  // Unix time minus session time, when the block was written
  uint64_t dropped;
  uint32_t records;
  uint16_t flags;
  uint16_t reserved;
};

// Stored as it is in memory. The first 12 bytes keep their meaning in every version.
struct FrameHeader {
  char magic[8];
  uint16_t version;
  uint16_t inverted_version;
  FrameType type;
  uint16_t reserved;
  BlockSummary block;
  uint32_t payload_size;
  uint32_t header_checksum;  // of the header with this field zero
  uint64_t payload_checksum;

  uint64_t frame_size() const { return sizeof(FrameHeader) + payload_size; }
};
static_assert(sizeof(FrameHeader) == 96 && std::endian::native == std::endian::little);

// `frame` is room for a header, and then the payload. Fills the header in.
void FinishFrame(FrameType type, const BlockSummary& block, std::string& frame);

std::string MakeFrame(FrameType type, std::string_view payload, const BlockSummary& block = {});

// Returns nothing unless `bytes` starts with an intact header of this version.
std::optional<FrameHeader> ParseFrameHeader(std::string_view bytes);

// Returns 0 unless `bytes` starts like a frame of some version.
uint16_t FrameVersion(std::string_view bytes);

bool PayloadIsIntact(const FrameHeader& header, std::string_view payload);

}  // namespace tracer::storage

#endif  // STORAGE_FRAME_H_
