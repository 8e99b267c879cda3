#include "bench/ways.h"

#include <array>
#include <cstring>
#include <random>
#include <string>
#include <utility>
#include <vector>

#include "bench/probes.h"
#include "bench/timing.h"
#include "tracer/tracer.hpp"

#ifdef WITH_LTTNG
#define LOOP(ours, theirs) LOOP_OF(theirs)
#define EVENT(...) lttng_ust_tracepoint(bench, __VA_ARGS__)
#define SPANS_IN_C LOOP_OF(SPAN(BEGIN(), END()))
#else
#define LOOP(ours, theirs) LOOP_OF(ours)
#define SPANS_IN_C SpansInC
#endif

#define LOOP_OF(...)                            \
  [](long turns, [[maybe_unused]] long size) {  \
    for (long turn = 0; turn < turns; ++turn) { \
      __VA_ARGS__;                              \
    }                                           \
  }

namespace {

constexpr long kMostNames = 100'000;
// Not constant, so that no length is known when compiling.
char text[] = "model.layers.17.attention.weight";

const std::vector<std::array<char, 32>> kNames = [] {
  std::vector<std::array<char, 32>> names(kMostNames);
  std::mt19937 random(std::random_device{}());
  for (long i = 0; i < kMostNames; ++i)
    snprintf(names[i].data(), names[i].size(), "op_%lx_%ld", random() % (1 << 24), i);
  return names;
}();

// In a random order. A program has just used the name that it passes, so each is fetched ahead:
// the miss on its text would be the workload's own.
const char* NextName(long size) {
  static uint32_t state = 1;
  static uint32_t turn = 0;
  static uint32_t coming[8];
  state = state * 1664525 + 1013904223;
  const uint32_t later = uint64_t{state} * size >> 32;
  __builtin_prefetch(&kNames[later]);
  __builtin_prefetch(&kNames[later].back());
  return kNames[std::exchange(coming[++turn % 8], later)].data();
}

#ifndef WITH_LTTNG
const tracer_category kCategory = tracer_category_register("bench");
const tracer_device_info kDeviceInfo{"toy"};
const tracer_device kDevice = tracer_device_register(kCategory, &kDeviceInfo);
#endif

// The device's clock is the host's counter, read no more often than a real runtime would.
void Kernels(long turns, long /*size*/) {
  static uint64_t id = 0;
  for (long turn = 0; turn < turns; ++turn) {
    ++id;
#ifdef WITH_LTTNG
    EVENT(launch, "launch", id);
    END();
    EVENT(completion, "kernel", id, 0, id, id + 1);
#else
    static const uint64_t kFirstTick = tracer_now();
    static const double kNsPerTick = tracer::bench::NsPerTick();
    const uint64_t tick = tracer_launch_begin(kCategory, "launch", id, nullptr, 0);
    tracer_end(kCategory, nullptr, 0);
    const auto ns = static_cast<uint64_t>(static_cast<int64_t>(tick - kFirstTick) * kNsPerTick) + 1;
    const tracer_completion done{.name = "kernel", .launch_id = id, .start = ns, .end = ns + 1};
    tracer_complete(kDevice, &done);
#endif
  }
}

void Nest(long turns, long depth) {
  for (long left = turns; left > 0; left -= depth) {
    for (long i = std::min(left, depth); i > 0; --i) BEGIN();
    for (long i = std::min(left, depth); i > 0; --i) END();
  }
}

#define SPAN(begin, end) \
  begin;                 \
  end

const Way kWays[] = {
    {"c", 2, SPANS_IN_C},
    {"scope", 2, LOOP(TRACER_SCOPE("bench", "span"), SPAN(BEGIN(), END()))},
    {"function", 2,
     LOOP(SPAN(tracer_begin(kCategory, "span", nullptr, 0), tracer_end(kCategory, nullptr, 0)),
          SPAN(EVENT(text, "span"), END()))},
    {"instant", 1, LOOP(TRACER_INSTANT("bench", "mark"), EVENT(begin))},
    {"one", 1,
     LOOP(TRACER_INSTANT("bench", "mark", TRACER_INT("step", turn)), EVENT(number, turn))},
    {"four", 1,
     LOOP(TRACER_INSTANT("bench", "mark", TRACER_INT("step", turn), TRACER_UINT("bytes", turn * 64),
                         TRACER_DOUBLE("loss", 0.5), TRACER_POINTER("buffer", text)),
          EVENT(four, turn, turn * 64, 0.5, text))},
    {"string", 1,
     LOOP(TRACER_INSTANT("bench", "mark", TRACER_STRING("tensor", text)), EVENT(text, text))},
    {"names", 2,
     LOOP(SPAN(TRACER_BEGIN_DYNAMIC("bench", NextName(size)), END()),
          SPAN(EVENT(text, NextName(size)), END()))},
    {"counter", 1, LOOP(TRACER_COUNTER("bench", "level", turn), EVENT(number, turn))},
    {"async", 2,
     LOOP(SPAN(TRACER_ASYNC_BEGIN("bench", "request", turn), TRACER_ASYNC_END("bench", turn)),
          SPAN(EVENT(number, turn), EVENT(number, turn)))},
    {"kernel", 3, Kernels},
    {"nest", 2, Nest},
};

}  // namespace

const Way* FindWay(const char* name) {
  for (const Way& way : kWays) {
    if (strcmp(way.name, name) == 0) return &way;
  }
  return nullptr;
}
