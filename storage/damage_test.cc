// Readers give all that is intact, and say that the rest is missing.
#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include "tests/support/random_trace.h"

namespace tracer::storage {
namespace {

using testing::Must;

class DamageTest : public ::testing::Test {
 protected:
  void SetUp() override {
    testing::HandmadeTrace trace;
    testing::HandmadeProcess& process = trace.AddProcess();
    for (int ns = 0; ns < 12; ++ns) {
      process.Instant(1, ns, "a", "mark");
      if (ns % 3 == 2) Must(process.EndBlock());
    }
    bytes_ = trace.Bytes();
    const Source source = Must(Open(bytes_));
    for (const BlockRef& block : source.blocks()) blocks_.push_back(block.entry);
  }

  absl::StatusOr<Source> Open(const std::string& bytes) {
    testing::WriteFile(scratch_ / "x.trace", bytes);
    return Source::Open({scratch_ / "x.trace"});
  }

  v1::Info Read(const std::string& bytes) {
    return Must(query::Info(Must(Open(bytes)), {}, testing::IgnoreProgress));
  }

  // Of the blocks that lie wholly outside the range.
  uint64_t RecordsOutside(size_t from, size_t to) const {
    uint64_t records = 0;
    for (const IndexEntry& block : blocks_) {
      if (block.offset + block.header.frame_size() <= from || block.offset >= to) {
        records += block.header.block.records;
      }
    }
    return records;
  }

  testing::Scratch scratch_;
  std::string bytes_;
  std::vector<IndexEntry> blocks_;
};

TEST_F(DamageTest, ACutAtAnyByteKeepsTheBlocksBeforeIt) {
  for (size_t size = kFrameMagic.size(); size < bytes_.size(); ++size) {
    const v1::Info info = Read(bytes_.substr(0, size));
    ASSERT_EQ(info.records(), RecordsOutside(size, SIZE_MAX)) << size;
    ASSERT_NE(info.coverage().gaps(), 0U) << size;
  }
}

TEST_F(DamageTest, AFlippedBitCostsAtMostItsBlockAndIsReported) {
  for (size_t at = 0; at < bytes_.size(); ++at) {
    std::string bytes = bytes_;
    bytes[at] = static_cast<char>(bytes[at] ^ 1 << at % 8);
    const v1::Info info = Read(bytes);
    ASSERT_GE(info.records(), RecordsOutside(at, at + 1)) << at;
    ASSERT_TRUE(info.records() == 12 || info.coverage().gaps() != 0) << at;
  }
}

TEST_F(DamageTest, WithoutItsIndexAFileIsReadPastAHoleOfZeros) {
  const size_t from = blocks_[1].offset;
  std::string bytes = bytes_.substr(0, bytes_.size() - 1);
  bytes.replace(from, 120, 120, '\0');
  const v1::Info info = Read(bytes);
  EXPECT_EQ(info.records(), 9U);
  EXPECT_THAT(info.coverage().DebugString(), ::testing::HasSubstr("unreadable"));
}

TEST_F(DamageTest, ANewerVersionIsRefusedByName) {
  const uint16_t versions[] = {9, static_cast<uint16_t>(~9)};
  const absl::Status status = Open(bytes_.replace(8, 4, testing::BytesOf(versions))).status();
  EXPECT_THAT(status.ToString(), ::testing::HasSubstr("x.trace has format version 9"));
}

}  // namespace
}  // namespace tracer::storage
