#include "storage/block_codec.h"

#include <gtest/gtest.h>

#include "tests/support/random_trace.h"

namespace tracer::storage {
namespace {

using testing::Dice;

constexpr unsigned kAllParts = ~0U;

Block RandomBlock(Dice& dice) {
  const auto text = [&dice] { return testing::BytesOf(dice.Bits()).substr(dice.Below(9)); };
  const auto time = [&dice] { return dice.Below(kMaxTimeNs) - kMaxTimeNs / 2; };
  Block block{.resume = text()};
  block.head.process = {-1, 2, UINT32_MAX, INT64_MIN, text(), text()};
  block.head.names = {{text(), text()}, {text(), text()}};
  block.head.paths = {{0, 1}, {1, 0}};
  block.head.devices = {{1, 7, dice.Bits(), time(), 0.25, -1e-6, -1}};
  for (int64_t runs = dice.Below(4); runs > 0; --runs) {
    const auto count = static_cast<uint32_t>(dice.Below(5000));
    const std::string args = text();
    block.head.runs.push_back({{3, text(), time(), {{1, time(), text()}}},
                               dice.Bits() >> 20,
                               count,
                               static_cast<uint32_t>(args.size())});
    block.columns.args += args;
    // Any number of byte planes, some of them nearly empty.
    const uint64_t limit = uint64_t{1} << dice.Below(33);
    for (uint32_t i = 0; i < count; ++i) {
      block.columns.symbols.push_back(dice.Bits() % limit);
      block.columns.deltas.push_back(dice.OneIn(500) ? dice.Bits() % limit : dice.Below(3));
    }
  }
  for (int64_t rows = dice.Below(50); rows > 0; --rows) {
    const Launch launch{dice.Bits(), 2, -5, time()};
    block.rows.device_events.push_back({1, 0, 9, 1, 2, -30, launch, time(), dice.Bits(),
                                        dice.Bits(), dice.Bits(), dice.Bits(), text()});
    block.rows.spans.push_back({FreeSpan::kTimed, 0, 4, time(), time(), time(), text()});
    block.rows.notes.push_back({Note::kClockSample, 1, time(), dice.Bits(), dice.Bits()});
    block.open.launches.push_back(launch);
  }
  return block;
}

std::string Structs(const Block& block) {
  std::string bytes;
  ByteWriter{bytes}(block.head, block.columns.args, block.rows, block.open, block.resume);
  return bytes;
}

std::string_view Payload(std::string_view frame) { return frame.substr(sizeof(FrameHeader)); }

TEST(BlockCodec, RandomBlocksComeBackAsTheyWere) {
  BlockEncoder encoder;
  BlockDecoder decoder;
  Block back;
  for (int seed = 0; seed < 200; ++seed) {
    Dice dice(seed);
    const Block block = RandomBlock(dice);
    ASSERT_TRUE(decoder.Decode(Payload(encoder.Encode(block, {})), kAllParts, 0, back)) << seed;
    ASSERT_EQ(back.columns.symbols, block.columns.symbols) << seed;
    ASSERT_EQ(back.columns.deltas, block.columns.deltas) << seed;
    ASSERT_EQ(Structs(back), Structs(block)) << seed;
  }
}

TEST(BlockCodec, TrimmingDropsOnlyWhatASaveHasNoUseFor) {
  Dice dice(1);
  Block block = RandomBlock(dice);
  const std::string frame = *TrimmedFrame(Payload(BlockEncoder().Encode(block, {})), {}, false);
  Block back;
  ASSERT_TRUE(BlockDecoder().Decode(Payload(frame), kAllParts, 0, back));
  block.open = {};
  block.resume = "";
  EXPECT_EQ(Structs(back), Structs(block));
  EXPECT_EQ(back.columns.deltas, block.columns.deltas);
}

TEST(BlockCodec, EveryPrefixOfAPayloadIsRefused) {
  Dice dice(3);
  Block block = RandomBlock(dice);
  const std::string payload(Payload(BlockEncoder().Encode(block, {})));
  BlockDecoder decoder;
  for (size_t size = 0; size < payload.size(); size += 1 + size / 100) {
    EXPECT_FALSE(decoder.Decode(payload.substr(0, size), kAllParts, 0, block)) << size;
  }
}

TEST(BlockCodec, AnIndexThatPointsAtNothingIsRefused) {
  Block block{};
  block.rows.notes.push_back({.name = 0});
  EXPECT_FALSE(
      BlockDecoder().Decode(Payload(BlockEncoder().Encode(block, {})), kAllParts, 0, block));
}

}  // namespace
}  // namespace tracer::storage
