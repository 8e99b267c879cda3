// With "spans", times events while ODLA's profiler runs. Else times whole profiles of one span.
#include <cstdlib>
#include <string_view>

#include "bench/timing.h"
#include "tracer/odla.h"
#include "tracer/tracer.hpp"

namespace {

void Profile(auto work) {
  static char key;
  auto* const device = reinterpret_cast<odla_device>(&key);
  odla_device_trace trace = nullptr;
  if (odla_StartDeviceProfiler(device) != ODLA_SUCCESS) abort();
  work();
  if (odla_StopDeviceProfiler(device) != ODLA_SUCCESS ||
      odla_RetrieveDeviceTrace(device, &trace) != ODLA_SUCCESS)
    abort();
  odla_ReleaseDeviceTrace(trace);
}

void Spans(int count) {
  for (; count > 0; --count) TRACER_SCOPE("bench", "span");
}

}  // namespace

int main(int argc, char** argv) {
  using tracer::bench::TimeRounds;
  if (argc > 1 && std::string_view(argv[1]) == "spans") {
    Profile([] { TimeRounds(0.5, 20'000, [] { Spans(10'000); }); });
  } else {
    TimeRounds(0.5, 1, [] { Profile([] { Spans(1); }); });
  }
  return 0;
}
