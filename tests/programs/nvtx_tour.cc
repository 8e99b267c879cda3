// Annotated with NVIDIA's own NVTX headers. Prints what the calls return.
#include <unistd.h>

#include <cstdio>
#include <nvtx3/nvtx3.hpp>
#include <thread>

struct Solver {
  static constexpr const char* name = "solver";
};

int main() {
  nvtxNameOsThreadA(gettid(), "main thread");
  printf("%d\n", nvtxRangePushA("outer"));
  nvtxMarkW(L"wide \u00e9");
  nvtxMarkA(nullptr);
  const nvtx3::registered_string_in<Solver> registered("registered");
  const nvtx3::named_category_in<Solver> io(3, "io");
  {
    const nvtx3::scoped_range_in<Solver> range(registered, nvtx3::payload(2.5), io);
    printf("%d\n", nvtxRangePop());  // the default domain's, past the solver's
    nvtx3::mark_in<Solver>("step", nvtx3::payload(int32_t{-7}), nvtx3::category(9));
  }
  std::thread(nvtxRangeEnd, nvtxRangeStartA("across threads")).join();
  return 0;
}
