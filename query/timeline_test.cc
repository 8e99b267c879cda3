// Answers about random spans and device work, against models that count nanosecond by nanosecond.
#include <gmock/gmock.h>

#include <numeric>

#include "query/wording.h"
#include "tests/support/random_trace.h"

namespace tracer::query {
namespace {

using testing::Ask;
using Times = std::map<std::string, int64_t>;

struct World {
  explicit World(int seed) : dice(seed) {
    testing::HandmadeProcess& process = trace.AddProcess();
    std::map<int32_t, int> depth;
    std::vector<std::pair<uint64_t, int64_t>> launched;
    for (uint64_t step = 1; step < 600; ++step) {
      end_ns += 1 + dice.Below(40);
      const auto tid = static_cast<int32_t>(1 + dice.Below(2));
      const int64_t choice = dice.Below(10);
      if (dice.OneIn(40)) testing::Must(process.EndBlock());
      if (choice < 3) {
        process.Begin(tid, end_ns, "app", "s" + std::to_string(dice.Below(4)));
        ++depth[tid];
      } else if (choice < 6 && depth[tid] > 0) {
        process.End(tid, end_ns, "app");
        --depth[tid];
      } else if (choice < 8) {
        process.Launch(tid, end_ns, step);
        launched.emplace_back(step, end_ns);
      } else if (!launched.empty()) {
        const auto [id, launch_ns] = launched.back();
        launched.pop_back();
        const uint64_t start = std::max(launch_ns + dice.Below(end_ns - launch_ns), end_ns - 200);
        const auto number = [this](int below) { return static_cast<uint32_t>(dice.Below(below)); };
        process.Complete(end_ns, "k",
                         {.id = id,
                          .start = start,
                          .end = start + dice.Below(end_ns - static_cast<int64_t>(start)),
                          .device = number(2),
                          .queue = number(2),
                          .work = number(4)},
                         {{"bytes", 100}});
      }
    }
    for (const auto& [id, launch_ns] : launched) never_completed.push_back(launch_ns);
    source.emplace(trace.Open());
    const v1::QueryResponse all = Ask(Query, *source);
    for (const v1::Event& event : all.events())
      (event.kind() == v1::Event::DEVICE ? work : spans).push_back(event);
  }

  static bool Covers(const v1::Event& event, int64_t ns) {
    return event.ts_ns() <= ns && (event.unfinished() || ns < event.ts_ns() + event.dur_ns());
  }

  std::string NewestSpan(int32_t tid, int64_t ns) const {
    std::string name;
    for (const v1::Event& span : spans) {
      if (span.tid() == tid && Covers(span, ns)) name = span.name();
    }
    return name;
  }

  testing::HandmadeTrace trace;
  testing::Dice dice;
  int64_t end_ns = 1000;
  std::optional<storage::Source> source;
  std::vector<v1::Event> spans;
  std::vector<v1::Event> work;
  std::vector<int64_t> never_completed;
};

Times IdleModel(const World& world, const v1::IdleResponse::Device& device,
                storage::Window window) {
  std::vector<v1::Event> work = world.work;
  std::erase_if(work, [&](const v1::Event& event) {
    return event.device_index() != device.index() || event.work() == v1::Event::OTHER ||
           event.impossible() || !window.Overlaps(event.ts_ns(), event.ts_ns() + event.dur_ns());
  });
  Times times;
  for (int64_t ns = device.from_ns(); ns < device.to_ns(); ++ns) {
    const auto next = std::ranges::upper_bound(work, ns, {}, &v1::Event::ts_ns);
    const bool is_busy = std::ranges::any_of(
        work, [ns](const v1::Event& event) { return World::Covers(event, ns); });
    ++times[is_busy ? "busy"
            : next != work.end() && next->launch().ts_ns() <= ns
                ? "launched"
                : world.NewestSpan((next == work.end() ? work.back() : *next).launch().tid(), ns)];
  }
  return times;
}

TEST(Idle, MatchesTheModel) {
  for (int seed = 0; seed < 8; ++seed) {
    SCOPED_TRACE(seed);
    const World world(seed);
    v1::IdleRequest request;
    request.set_bins(7);
    const storage::Window window = seed % 2 == 0 ? storage::Window{} : storage::Window{4000, 9000};
    request.mutable_scope()->mutable_from()->set_after_start_ns(window.from_ns);
    request.mutable_scope()->mutable_to()->set_after_start_ns(window.to_ns);
    const v1::IdleResponse idle = Ask(Idle, *world.source, request);
    ASSERT_EQ(idle.devices_size(), 2);
    for (const v1::IdleResponse::Device& device : idle.devices()) {
      Times times = {{"busy", device.busy_ns()}};
      for (const v1::Activity& cause : device.causes())
        times[cause.kind() == v1::Activity::LAUNCHED ? "launched" : cause.name()] = cause.ns();
      EXPECT_EQ(times, IdleModel(world, device, window));
      EXPECT_EQ(std::reduce(device.busy_by_bin_ns().begin(), device.busy_by_bin_ns().end()),
                device.busy_ns());
      if (seed % 2 == 1) {
        EXPECT_EQ(device.busy_ns() + device.idle_ns(), 5000);
      }
    }
  }
}

TEST(Pending, MatchesTheModel) {
  using Item = v1::PendingResponse::Item;
  for (int seed = 0; seed < 40; ++seed) {
    SCOPED_TRACE(seed);
    World world(seed);
    const int64_t at_ns = 1000 + world.dice.Below(world.end_ns - 1100);
    std::multiset<std::pair<int64_t, Item::State>> wanted;
    for (const v1::Event& span : world.spans) {
      if (World::Covers(span, at_ns)) wanted.emplace(span.ts_ns(), Item::OPEN);
    }
    for (const v1::Event& work : world.work) {
      if (work.launch().ts_ns() <= at_ns && at_ns < work.ts_ns() + work.dur_ns())
        wanted.emplace(work.launch().ts_ns(), work.ts_ns() > at_ns ? Item::QUEUED : Item::RUNNING);
    }
    for (const int64_t ns : world.never_completed) {
      if (ns <= at_ns) wanted.emplace(ns, Item::NOT_COMPLETED);
    }
    v1::PendingRequest request;
    request.mutable_scope()->mutable_to()->set_after_start_ns(at_ns);
    const v1::PendingResponse pending = Ask(Pending, *world.source, request);
    std::multiset<std::pair<int64_t, Item::State>> got;
    for (const Item& item : pending.items()) got.emplace(at_ns - item.age_ns(), item.state());
    EXPECT_EQ(got, wanted);
  }
}

TEST(Stats, ChargeDeviceTimeToEachSpanAroundTheLaunchOnce) {
  for (int seed = 0; seed < 10; ++seed) {
    const World world(seed);
    Times wanted;
    for (const v1::Event& work : world.work) {
      if (work.impossible()) continue;
      wanted["delay"] = std::max(wanted["delay"], work.ts_ns() - work.launch().ts_ns());
      wanted["bytes"] += work.work() == v1::Event::COPY || work.work() == v1::Event::FILL ? 100 : 0;
      std::set<std::string> names = {"launch"};
      for (const v1::Event& span : world.spans) {
        if (span.tid() == work.launch().tid() && World::Covers(span, work.launch().ts_ns()))
          names.insert(span.name());
      }
      for (const std::string& name : names)
        wanted[name] += work.work() == v1::Event::OTHER ? 0 : work.dur_ns();
    }
    const v1::StatsResponse stats = Ask(Stats, *world.source);
    for (const v1::StatsRow& row : stats.rows()) {
      EXPECT_EQ(row.device_ns(), wanted[row.name()]) << seed;
      if (row.kind() == v1::Event::DEVICE) {
        EXPECT_EQ(std::tuple(row.max_launch_delay_ns(), row.bytes()),
                  std::tuple(wanted["delay"], wanted["bytes"]))
            << seed;
      }
    }
  }
}

TEST(Sql, MatchesTheModel) {
  for (int seed = 0; seed < 10; ++seed) {
    const World world(seed);
    const auto number = [&](const std::string& statement) {
      v1::SqlRequest request;
      request.set_statement(statement);
      return Ask(Sql, *world.source, request).rows(0).cells(0).int_value();
    };
    int64_t span_ns = 0;
    for (const v1::Event& span : world.spans)
      span_ns += span.name() == "s1" && span.ts_ns() > 5000 && span.tid() == 2 ? span.dur_ns() : 0;
    EXPECT_EQ(number("SELECT sum(dur_ns) FROM spans WHERE name IN ('s1', 'x') AND ts_ns > 5000 AND "
                     "pid = 1 AND tid = 2"),
              span_ns);
    EXPECT_EQ(number("SELECT sum(dur_ns) FROM spans JOIN threads USING (host, pid, tid) WHERE "
                     "spans.name LIKE 'S1' AND ts_ns > 5e3 AND tid = 2"),
              span_ns);
    EXPECT_EQ(number("SELECT count(*) FROM spans WHERE name = 'S1' COLLATE NOCASE OR ts_ns > 0"),
              world.spans.size());
    EXPECT_EQ(number("SELECT sum(value) FROM device_events JOIN arguments ON event_id = id WHERE "
                     "key = 'bytes'"),
              100 * world.work.size());
  }
}

TEST(Folded, AddsUpToSelfTime) {
  const World world(1);
  v1::SaveRequest request;
  request.set_format(v1::SaveRequest::FOLDED);
  std::istringstream lines(Ask(Save, *world.source, request).data());
  Times times;
  for (std::string line; std::getline(lines, line);) {
    const size_t leaf = line.rfind(';') + 1;
    times[line.substr(leaf, line.rfind(' ') - leaf)] += std::stoll(line.substr(line.rfind(' ')));
  }
  const v1::StatsResponse stats = Ask(Stats, *world.source);
  for (const v1::StatsRow& row : stats.rows()) {
    if (row.kind() == v1::Event::SPAN) {
      EXPECT_EQ(times[row.name()], row.self_ns());
    }
  }
}

TEST(Advice, NamesAWindowThatWouldFit) {
  v1::Coverage coverage;
  coverage.set_to_ns(100'000'000'000);
  EXPECT_EQ(AdviceOnSize(100 << 20, coverage), "");
  EXPECT_THAT(AdviceOnSize(uint64_t{2500} << 20, coverage), ::testing::HasSubstr("--last 10.000s"));
}

}  // namespace
}  // namespace tracer::query
