#include "client/abi/environment.h"

#include <gtest/gtest.h>

#include "client/abi/policy.h"
#include "client/abi/socket.h"

namespace tracer::abi {
namespace {

TEST(Environment, ARankThatIsNoNumberYieldsToTheNextLauncher) {
  clearenv();
  EXPECT_EQ(RankFromEnvironment(), -1);
  setenv("SLURM_PROCID", " 7\r", 1);
  for (const char* text : {"", "first", "-1", "3x", "99999999999999999999"}) {
    setenv("RANK", text, 1);
    EXPECT_EQ(RankFromEnvironment(), 7) << text;
  }
}

TEST(Environment, TorchrunsDefaultIdNamesNoJob) {
  clearenv();
  setenv("TORCHELASTIC_RUN_ID", "none", 1);
  setenv("SLURM_JOB_ID", "42", 1);
  EXPECT_STREQ(JobFromEnvironment(), "42");
}

TEST(Socket, ALongDirectoryIsReachedThroughItsDescriptor) {
  EXPECT_STREQ(SocketAddress("/short", 5, "s").sun_path, "/short/s");
  EXPECT_STREQ(SocketAddress(std::string(106, 'd').c_str(), 5, "s").sun_path, "/proc/self/fd/5/s");
}

TEST(Policy, TheHashIsFnv1a) { EXPECT_EQ(HashCategory("a"), 0xaf63dc4c8601ec8c); }

}  // namespace
}  // namespace tracer::abi
