// Runs each fuzzer's target on what it once found, and on seeded changes to a valid input.
#include "tests/fuzz/fuzz.h"

#include <gtest/gtest.h>

#include "tests/support/random_trace.h"

namespace tracer::testing {
namespace {

class FuzzTest : public ::testing::TestWithParam<FuzzTarget> {};

TEST_P(FuzzTest, NoInputCrashesIt) {
  const FuzzTarget& target = GetParam();
  const auto run_all = [&target] {
    for (const auto& file : std::filesystem::recursive_directory_iterator("tests/fuzz")) {
      if (file.path().filename().string().starts_with(target.name + "-"))
        target.run(ReadFile(file.path()));
    }
    Dice dice(1);
    const std::string seed = target.seed();
    for (int round = 0; round < 300; ++round) {
      std::string input = seed;
      for (int64_t changes = dice.Below(6); changes > 0; --changes)
        input[dice.Below(std::ssize(input))] = static_cast<char>(dice.Bits());
      target.run(input);
    }
    exit(0);
  };
  EXPECT_EXIT(run_all(), ::testing::ExitedWithCode(0), "");
}

INSTANTIATE_TEST_SUITE_P(Targets, FuzzTest, ::testing::ValuesIn(FuzzTargets()),
                         [](const auto& info) { return info.param.name; });

}  // namespace
}  // namespace tracer::testing
