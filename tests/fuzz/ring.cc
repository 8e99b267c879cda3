// A valid ring, with the input's words written over it between and during reads.
#include <atomic>
#include <thread>

#include "tests/fuzz/fuzz.h"
#include "tests/support/handmade_trace.h"

namespace tracer::testing {
namespace {

using abi::Kind;

struct Poke {
  uint8_t part;
  uint8_t word;
  uint8_t when;  // low bits: 0 before the first read, 1 during it, 2 and 3 likewise for the second
  uint8_t unused[5];
  uint64_t flips;
};

uint64_t& Target(const abi::RingView& ring, const Poke& poke) {
  abi::RingControl& control = *ring.control;
  void* const parts[] = {ring.chunk(0),   ring.chunk(1),      ring.chunk(2),
                         control.names,   ring.owners(),      control.category_names,
                         &control.header, ring.chunk(0) + 256};
  return static_cast<uint64_t*>(parts[poke.part % 8])[poke.word];
}

void EmitEveryKind(HandmadeProcess& process, int64_t ns) {
  HandmadeRing& ring = process.ring();
  const auto tick = static_cast<uint64_t>(ns);
  const uint32_t name = ring.Name("a", "name");
  const abi::SchemaField field{"field", 0, 2, 4, abi::ArgType::kInt};
  process.Begin(1, ns, "a", "outer", {{"key", 1}});
  for (int i = 0; i < 12; ++i)
    i % 3 == 2 ? process.End(1, ns + i, "b") : process.Begin(1, ns + i, "b", "inner");
  process.Launch(1, ns + 20, tick);
  process.Sample({tick + 21, tick + 22, tick + 23});
  process.Complete(ns + 50, "kernel", {tick, tick + 21, 0, tick + 30, tick + 40});
  process.Complete(ns + 51, "early", {tick + 100, 0, 0, tick + 30, tick + 40});
  ring.Long(2, tick, Kind::kAsyncEnd, name, BytesOf(abi::AsyncPayload{tick - 100}));
  ring.Long(2, tick, Kind::kAsyncBegin, name, BytesOf(abi::AsyncPayload{tick}));
  ring.Long(2, tick, Kind::kSpanAt, name, BytesOf(abi::SpanAtPayload{5, 9, 7, 3, 1}));
  ring.Long(2, tick, Kind::kDependency, name, BytesOf(abi::DependencyPayload{tick, 7}));
  ring.Long(2, tick, Kind::kBlob, name, BytesOf(abi::BlobPayload{ring.Name("a", BytesOf(field))}),
            {{"", 7}});
  ring.Long(2, tick, Kind::kCounter, name, "", {{"", 7}});
  ring.Long(2, tick, Kind::kTime, name, BytesOf(tick));
  ring.Long(1, tick + 60, Kind::kGap, 0, BytesOf(abi::GapEntry{ring.Category("b"), 0, -1, 1}));
}

void Run(std::string_view input) {
  HandmadeTrace trace;
  HandmadeProcess& process = trace.AddProcess();
  const abi::RingView ring = process.ring().view();
  std::vector<Poke> pokes;
  while (!input.empty()) pokes.push_back(Take<Poke>(input));
  const auto apply = [&](int when) {
    for (const Poke& poke : pokes) {
      if (poke.when % 4 == when)
        __atomic_fetch_xor(&Target(ring, poke), poke.flips, __ATOMIC_RELAXED);
    }
  };
  // The first read gets only the first half of each chunk.
  EmitEveryKind(process, 100);
  const uint64_t heads[] = {*ring.chunk(0), *ring.chunk(1), *ring.chunk(2)};
  EmitEveryKind(process, 200);
  const uint64_t rests[] = {*ring.chunk(0) - heads[0], *ring.chunk(1) - heads[1],
                            *ring.chunk(2) - heads[2]};
  for (uint32_t i = 0; i < 3; ++i) *ring.chunk(i) = heads[i];
  for (int when = 0; when < 4; when += 2) {
    apply(when);
    std::atomic<bool> changing = false;
    std::jthread changer;
    if (std::ranges::any_of(pokes, [&](const Poke& poke) { return poke.when % 4 == when + 1; })) {
      changer = std::jthread([&](const std::stop_token& stop) {
        for (; !stop.stop_requested(); changing = true) apply(when + 1);
      });
      while (!changing) std::this_thread::yield();
    }
    if (!process.EndBlock().ok()) break;
    changer = {};
    for (uint32_t i = 0; i < 3 && when == 0; ++i) *ring.chunk(i) += rests[i];
  }
  const storage::Source source = trace.Open();
  ReadEveryWay(source);
  if (Must(query::Info(source, {}, IgnoreProgress)).coverage().gaps() != 0) {
    Must(absl::InternalError("the daemon stored a block that reads as damaged"));
  }
}

}  // namespace

FuzzTarget RingTarget() {
  return {"ring", Run, [] {
            return BytesOf(Poke{0, 12}) + BytesOf(Poke{1, 40, 2}) + BytesOf(Poke{2, 20});
          }};
}

}  // namespace tracer::testing
