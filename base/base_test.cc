#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include "base/files.h"
#include "base/text.h"
#include "base/units.h"
#include "tests/support/scratch.h"

namespace tracer {
namespace {

using testing::Must;

TEST(Units, SizesAsPeopleTypeThem) {
  for (const char* text :
       {"1.5 GiB", "1536m", "1536 Mi", " 1.5g\r\n", "1610612736", "1572864KIB"}) {
    EXPECT_EQ(ParseSize(text).value_or(0), 3U << 29) << text;
  }
  EXPECT_EQ(ParseSize("2GB").value_or(0), 2'000'000'000U);
  for (const char* text : {"", "big", "-1", "1,5g", "1e9", "5 m b", "99999999999t", "."}) {
    EXPECT_FALSE(ParseSize(text).ok()) << text;
  }
}

TEST(Units, DurationsAsPeopleTypeThem) {
  for (const char* text : {"90s", "1m30s", "1.5 Minutes\r", "90000 MS", "1 min 30 sec"}) {
    EXPECT_EQ(ParseDuration(text).value_or(0), 90'000'000'000) << text;
  }
  for (const char* text : {"", "10", "s", "-1s", "1 parsec", "nans", "infs", "999999w"}) {
    EXPECT_FALSE(ParseDuration(text).ok()) << text;
  }
}

TEST(Text, NumbersRoundIntoTheNextUnit) {
  EXPECT_EQ(FormatDuration(999.6e3), "1.00 ms");
  EXPECT_EQ(FormatBytes(3U << 19), "1.50 MiB");
  EXPECT_EQ(FormatCount(1'002'003), "1,002,003");
}

TEST(Text, BadBytesAndControlsAreEscapedAndTheRestIsKept) {
  EXPECT_EQ(ValidUtf8("é\xff\xc0\xaf\xed\xa0\x80\n\xe2\x82"),
            "é\\xff\\xc0\\xaf\\xed\\xa0\\x80\n\\xe2\\x82");
  EXPECT_EQ(Printable("é\x1b[2J\xc2\x9b"), "é\\x1b[2J\\xc2\\x9b");
}

TEST(NewFile, AppearsOnlyWhenCommittedAndNeverOverwritesUnasked) {
  const testing::Scratch scratch;
  NewFile slow = Must(NewFile::Create(scratch / "x", /*overwrite=*/false));
  NewFile fast = Must(NewFile::Create(scratch / "x", /*overwrite=*/false));
  Must(slow.Append("slow"));
  Must(fast.Append("fast"));
  EXPECT_TRUE(std::filesystem::is_empty(scratch.path()));
  Must(fast.Commit());
  EXPECT_TRUE(absl::IsAlreadyExists(slow.Commit()));
  EXPECT_EQ(testing::ReadFile(scratch / "x"), "fast");
}

}  // namespace
}  // namespace tracer
