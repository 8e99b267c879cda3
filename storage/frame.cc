#include "storage/frame.h"

#include <xxhash.h>

#include <algorithm>
#include <cstring>

#include "storage/bytes.h"

namespace tracer::storage {
namespace {

uint32_t HeaderChecksum(FrameHeader header) {
  header.header_checksum = 0;
  return static_cast<uint32_t>(XXH3_64bits(&header, sizeof(header)));
}

bool IsTime(int64_t ns) { return ns >= -kMaxTimeNs && ns <= kMaxTimeNs; }

}  // namespace

void FinishFrame(FrameType type, const BlockSummary& block, std::string& frame) {
  const std::string_view payload = std::string_view(frame).substr(sizeof(FrameHeader));
  FrameHeader header{.version = kFormatVersion,
                     .inverted_version = static_cast<uint16_t>(~kFormatVersion),
                     .type = type,
                     .block = block,
                     .payload_size = static_cast<uint32_t>(payload.size()),
                     .payload_checksum = XXH3_64bits(payload.data(), payload.size())};
  kFrameMagic.copy(header.magic, sizeof(header.magic));
  header.header_checksum = HeaderChecksum(header);
  memcpy(frame.data(), &header, sizeof(header));
}

std::string MakeFrame(FrameType type, std::string_view payload, const BlockSummary& block) {
  std::string frame(sizeof(FrameHeader), '\0');
  frame += payload;
  FinishFrame(type, block, frame);
  return frame;
}

std::optional<FrameHeader> ParseFrameHeader(std::string_view bytes) {
  if (bytes.size() < sizeof(FrameHeader) || FrameVersion(bytes) != kFormatVersion) {
    return std::nullopt;
  }
  FrameHeader header;
  memcpy(&header, bytes.data(), sizeof(header));
  const BlockSummary& block = header.block;
  const bool intact = header.header_checksum == HeaderChecksum(header) &&
                      header.payload_size <= kMaxPayloadBytes && IsTime(block.reach_ns) &&
                      IsTime(block.first_ns) && IsTime(block.last_ns) &&
                      IsTime(block.wall_offset_ns / 4);
  return intact ? std::optional(header) : std::nullopt;
}

uint16_t FrameVersion(std::string_view bytes) {
  uint16_t versions[2];
  if (!bytes.starts_with(kFrameMagic) || bytes.size() < kFrameMagic.size() + sizeof(versions)) {
    return 0;
  }
  memcpy(versions, bytes.data() + kFrameMagic.size(), sizeof(versions));
  return (versions[0] ^ versions[1]) == 0xffff ? versions[0] : 0;
}

bool PayloadIsIntact(const FrameHeader& header, std::string_view payload) {
  return payload.size() == header.payload_size &&
         XXH3_64bits(payload.data(), payload.size()) == header.payload_checksum;
}

}  // namespace tracer::storage
