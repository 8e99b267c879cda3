// Usage: paced WAY BURSTS RATE [SIZE [THREADS [PROCESSES]]]. Emits bursts of about 12,000 records
// at RATE records a second in all, and prints as JSON the CPU time that the bursts took. With one
// thread it then times each turn of a few more.
#include <sys/mman.h>
#include <sys/wait.h>
#include <unistd.h>

#include <algorithm>
#include <atomic>
#include <chrono>
#include <thread>
#include <vector>

#include "bench/timing.h"
#include "bench/ways.h"

namespace {

using Clock = std::chrono::steady_clock;
using tracer::bench::Seconds;

constexpr long kBurstRecords = 12'000;
constexpr long kTimedBursts = 50;

struct Plan {
  const Way& way;
  long bursts;
  std::chrono::nanoseconds period;
  long size;
  long workers;
  Clock::time_point start;
};

// The workers take the bursts in turn.
void Work(const Plan& plan, long worker, std::atomic<double>& cpu) {
  plan.way.loop(1, plan.size);  // joining is timed as the start of a process
  for (long burst = worker; burst < plan.bursts; burst += plan.workers) {
    std::this_thread::sleep_until(plan.start + burst * plan.period);
    const double before = Seconds(CLOCK_THREAD_CPUTIME_ID);
    plan.way.loop(kBurstRecords / plan.way.records, plan.size);
    cpu += Seconds(CLOCK_THREAD_CPUTIME_ID) - before;
  }
  std::this_thread::sleep_until(plan.start + plan.bursts * plan.period);
}

// Each includes one more clock read.
std::vector<uint32_t> TimeTurns(const Plan& plan) {
  std::vector<uint32_t> ticks(kTimedBursts * kBurstRecords / plan.way.records);
  for (size_t turn = 0; turn < ticks.size(); ++turn) {
    if (turn % (ticks.size() / kTimedBursts) == 0) std::this_thread::sleep_for(plan.period);
    const uint64_t before = tracer_abi_ticks();
    plan.way.loop(1, plan.size);
    ticks[turn] = tracer_abi_ticks() - before;
  }
  std::ranges::sort(ticks);
  return ticks;
}

}  // namespace

int main(int argc, char** argv) {
  const auto number = [=](int index) { return index < argc ? atol(argv[index]) : 1; };
  const Way* way = argc < 4 ? nullptr : FindWay(argv[1]);
  if (way == nullptr) return 2;
  const long threads = number(5);
  const long processes = number(6);
  const bool times_turns = argc < 6;
  const Plan plan{*way,
                  number(2),
                  std::chrono::nanoseconds(kBurstRecords * 1'000'000'000 / number(3)),
                  number(4),
                  threads * processes,
                  Clock::now() + std::chrono::microseconds(2000 * processes + 100 * threads)};
  auto* cpu =
      new (mmap(nullptr, sizeof(double), PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0))
          std::atomic<double>(0);
  long process = processes - 1;
  while (process > 0 && fork() != 0) --process;
  {
    std::vector<std::jthread> others;
    for (long thread = 1; thread < threads; ++thread)
      others.emplace_back(Work, std::cref(plan), process * threads + thread, std::ref(*cpu));
    Work(plan, process * threads, *cpu);
  }
  if (process != 0) return 0;
  while (wait(nullptr) > 0) {
  }
  const long events = plan.bursts * kBurstRecords;
  const std::vector<uint32_t> ticks = times_turns ? TimeTurns(plan) : std::vector<uint32_t>();
  printf(R"({"events": %ld, "untimed": %zu, "wall": %f, "cpu": %f, "percentiles": [)", events,
         (plan.workers + ticks.size()) * way->records,
         std::chrono::duration<double>(Clock::now() - plan.start).count(), cpu->load());
  if (const double ns = tracer::bench::NsPerTick(); times_turns) {
    const auto at = [&](double share) { return ticks[ticks.size() * share] * ns; };
    printf("%f, %f, %f", at(0.5), at(0.99), at(0.9999));
  }
  puts("]}");
}
