#include "storage/session_store.h"

#include <gtest/gtest.h>

#include "storage/source.h"
#include "tests/support/random_trace.h"

namespace tracer::storage {
namespace {

using testing::Must;

class SessionStoreTest : public ::testing::Test {
 protected:
  void Create(Limits limits) {
    store_.emplace(Must(SessionStore::Create(directory_, {.limits = limits}, syncer_)));
  }

  // One record, at the next nanosecond.
  absl::Status Append(uint32_t uid, size_t bytes) {
    ++ns_;
    const BlockSummary block{uid, static_cast<uint64_t>(ns_), ns_, ns_, ns_, 0, 0,
                             1,   BlockSummary::kHasRecords};
    return store_->Append(uid, MakeFrame(FrameType::kBlock, std::string(bytes, 'x'), block));
  }

  uint64_t BytesOnDisk() const {
    uint64_t bytes = 0;
    for (const auto& file : std::filesystem::directory_iterator(directory_))
      bytes += file.file_size();
    return bytes;
  }

  int64_t BlocksOf(uint32_t uid) const {
    return std::ranges::count(Must(Source::Open({directory_})).blocks(), uid,
                              [](const BlockRef& block) { return block.summary.stream; });
  }

  testing::Scratch scratch_;
  const std::string directory_ = scratch_ / "session";
  Worker syncer_;
  std::optional<SessionStore> store_;
  int64_t ns_ = 0;
};

TEST_F(SessionStoreTest, TheSizeLimitHoldsForAnyMixOfUsersAndBlocksAndEveryRecordIsCounted) {
  Create({.max_bytes = kSmallestMaxBytes});
  testing::Dice dice(1);
  for (int i = 0; i < 600; ++i) {
    Append(dice.Below(20), dice.Below(1 << dice.Below(20))).IgnoreError();
    if (dice.OneIn(50)) store_->SealAll();
    ASSERT_LE(BytesOnDisk(), kSmallestMaxBytes);
    const SessionStore::Totals totals = store_->totals();
    ASSERT_EQ(totals.records + totals.dropped + totals.evicted, ns_);
  }
}

TEST_F(SessionStoreTest, AFloodEvictsOnlyTheFlooder) {
  Create({.max_bytes = kSmallestMaxBytes});
  for (int i = 0; i < 30; ++i) Must(Append(1, 1000));
  for (int i = 0; i < 1000; ++i) Must(Append(2, 1000));
  EXPECT_EQ(BlocksOf(1), 30);
  EXPECT_LT(BlocksOf(2), 250);
}

TEST_F(SessionStoreTest, AgeEvictsOnlyWhatIsOldEnough) {
  Create({.max_age_ns = 160});
  while (ns_ < 500) {
    Must(Append(1, 10));
    store_->Expire(ns_);
  }
  EXPECT_GE(BlocksOf(1), 160);
  EXPECT_LE(BlocksOf(1), 175);
}

TEST_F(SessionStoreTest, RecoveryCutsATornTailAndFindsEachStreamsLastBlock) {
  Create({});
  for (const size_t bytes : {10, 20, 30}) Must(Append(1, bytes));
  store_.reset();
  const std::string segment = Must(ListTraceFiles(directory_)).front();
  std::filesystem::resize_file(segment, std::filesystem::file_size(segment) - 1);
  std::vector<SessionStore::Unfinished> unfinished;
  store_.emplace(Must(SessionStore::Recover(directory_, syncer_, unfinished)));
  ASSERT_EQ(unfinished.size(), 1U);
  EXPECT_EQ(unfinished[0].payload.size(), 20U);
  Must(Append(1, 40));
  EXPECT_EQ(BlocksOf(1), 3);
}

TEST_F(SessionStoreTest, ASessionOutlivesItsManifest) {
  Create({.max_bytes = 1 << 20});
  Must(Append(1, 10));
  store_.reset();
  testing::WriteFile(directory_ + "/manifest", std::string(kManifestBytes, '?'));
  std::vector<SessionStore::Unfinished> unfinished;
  store_.emplace(Must(SessionStore::Recover(directory_, syncer_, unfinished)));
  EXPECT_EQ(store_->info().limits.max_bytes, 1U << 20);
  EXPECT_EQ(store_->totals().records, 1U);
}

}  // namespace
}  // namespace tracer::storage
