#include "tests/support/random_trace.h"

#include <algorithm>
#include <map>

namespace tracer::testing {
namespace {

struct Thread {
  int32_t tid;
  std::vector<size_t> open;
  int64_t drops_left = 0;
  std::map<std::string, abi::GapEntry> gap;

  // Returns whether this record is dropped. If not, first says what the last drops did.
  bool Drops(HandmadeRing& ring, int64_t ns, const std::string& category, int32_t change) {
    if (drops_left > 0) {
      --drops_left;
      abi::GapEntry& entry = gap[category];
      entry.category = ring.Category(category);
      entry.lowest = std::min(entry.lowest, entry.final += change);
      return true;
    }
    std::string entries;
    for (const auto& [name, entry] : std::exchange(gap, {})) entries += BytesOf(entry);
    if (!entries.empty()) ring.Long(tid, ns, abi::Kind::kGap, 0, entries);
    return false;
  }
};

}  // namespace

std::vector<TrueSpan> AddRandomSpans(HandmadeProcess& process, Dice& dice, SpanShape shape) {
  std::vector<TrueSpan> spans;
  std::vector<Thread> threads = {{1}, {2}, {3}};
  int64_t ns = 0;
  const auto end_one = [&](Thread& thread) {
    const size_t place =
        shape.crossing ? dice.Below(std::ssize(thread.open)) : thread.open.size() - 1;
    const std::string category = spans[thread.open[place]].category;
    const auto newest = std::find_if(thread.open.rbegin(), thread.open.rend(),
                                     [&](size_t i) { return spans[i].category == category; });
    TrueSpan& span = spans[*newest];
    thread.open.erase(std::next(newest).base());
    span.end_ns = ns += 1 + dice.Below(300);
    span.end_dropped = thread.Drops(process.ring(), ns, category, -1);
    if (!span.end_dropped) process.End(thread.tid, ns, category);
  };
  for (int step = 0; step < shape.steps; ++step) {
    Thread& thread = threads[dice.Below(3)];
    if (dice.OneIn(200)) Must(process.EndBlock());
    if (shape.drops && dice.OneIn(40)) thread.drops_left = dice.Below(12);
    if (!thread.open.empty() && dice.OneIn(2)) {
      end_one(thread);
      continue;
    }
    const std::string category = dice.OneIn(3) ? "a" : "b";
    TrueSpan span{thread.tid, category, category + std::to_string(dice.Below(4)),
                  ns += 1 + dice.Below(300), -1};
    span.begin_dropped = thread.Drops(process.ring(), ns, category, 1);
    const auto args = dice.OneIn(20) ? HandmadeRing::Args{{"n", step}} : HandmadeRing::Args{};
    if (!span.begin_dropped) process.Begin(thread.tid, ns, category, span.name, args);
    thread.open.push_back(spans.size());
    spans.push_back(span);
  }
  for (Thread& thread : threads) {
    while (shape.ends_all && !thread.open.empty()) end_one(thread);
  }
  return spans;
}

}  // namespace tracer::testing
