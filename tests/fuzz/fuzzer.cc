// libFuzzer's entry points. FUZZ_TARGET names the target, and the last argument is the corpus.
#include "tests/fuzz/fuzz.h"
#include "tests/support/scratch.h"

namespace {

void (*run)(std::string_view input) = nullptr;

}  // namespace

extern "C" int LLVMFuzzerInitialize(const int* argc, char*** argv) {
  for (const tracer::testing::FuzzTarget& target : tracer::testing::FuzzTargets()) {
    if (target.name != getenv("FUZZ_TARGET")) continue;
    run = target.run;
    tracer::testing::WriteFile(std::string((*argv)[*argc - 1]) + "/seed", target.seed());
  }
  return 0;
}

extern "C" int LLVMFuzzerTestOneInput(const char* data, size_t size) {
  run({data, size});
  return 0;
}
