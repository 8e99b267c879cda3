#include "daemon/session/rules.h"

#include <algorithm>

#include "base/status.h"
#include "base/text.h"

namespace tracer::daemon {
namespace {

using storage::Rule;

// As many as the manifest has room for.
constexpr size_t kMostOwed = 24;
constexpr size_t kLongestName = 64;

std::string Quoted(const storage::Name& name) {
  return absl::StrCat("\"", name.name.substr(0, kLongestName), "\"");
}

}  // namespace

void RuleWatch::Fire(const Rules& rules, uint32_t index, const storage::Process& process,
                     storage::Window what, const auto& describe) {
  const Rule& rule = rules[index];
  const auto last = last_fired_ns_.find({index, process.uid});
  // So that one user cannot take all the places.
  const bool has_room =
      owed_.size() < kMostOwed &&
      std::ranges::count(owed_, process.uid, &Firing::uid) < std::ssize(rules) + 4;
  if (!has_room || (last != last_fired_ns_.end() &&
                    std::abs(what.to_ns - last->second) < rule.min_interval_ns)) {
    ++skipped_;
    return;
  }
  last_fired_ns_[{index, process.uid}] = what.to_ns;
  owed_.push_back(
      {index,
       process.uid,
       {std::max(what.from_ns - rule.before_ns, -storage::kMaxTimeNs),
        std::min(what.to_ns + rule.after_ns, storage::kMaxTimeNs)},
       absl::StrCat(describe(), " in pid ", process.pid, " (", process.name.substr(0, 32), ")")});
}

// One rule on one block.
struct RuleWatch::Watcher : storage::ReplayVisitor {
  void Close(const storage::Step& step, const storage::StackedSpan& span) {
    Lasted(span.name, span.begin_ns, step.ns);
  }

  void Point(const storage::Step& step) {
    if (step.op != storage::kTrigger || rules[index].kind != Rule::kTrigger ||
        named[step.operand] == 0)
      return;
    watch.Fire(rules, index, head.process, {step.ns, step.ns},
               [&] { return "trigger " + Quoted(head.names[step.operand]); });
  }

  void Lasted(uint32_t name, int64_t begin_ns, int64_t end_ns) {
    const Rule& rule = rules[index];
    if (end_ns - begin_ns <= rule.limit_ns || rule.kind != Rule::kSlow || named[name] == 0 ||
        begin_ns + rule.limit_ns < news.from_ns)
      return;
    watch.Fire(rules, index, head.process, {begin_ns, end_ns}, [&] {
      return absl::StrCat(Quoted(head.names[name]), " took over ",
                          FormatDuration(static_cast<double>(rule.limit_ns)));
    });
  }

  void AddRest(const storage::Block& block) {
    const auto call = [this](const storage::Launch& launch) {
      return head.paths[launch.path - 1].name;
    };
    for (const storage::FreeSpan& span : block.rows.spans)
      Lasted(span.name, span.begin_ns, span.end_ns);
    for (const storage::DeviceEvent& work : block.rows.device_events) {
      if ((work.flags & storage::DeviceEvent::kImpossible) != 0) continue;
      const storage::Device& device = head.devices[work.device];
      if (work.launch.path != 0 && named[call(work.launch)] != 0) {
        Lasted(call(work.launch), work.launch.ns, device.ToNs(work.end_tick));
      } else {
        // It was not known by this name while it ran, so it is news however long ago it began.
        Watcher{{}, watch, rules, index, head, {}, named}.Lasted(
            work.name, device.ToNs(work.start_tick), device.ToNs(work.end_tick));
      }
    }
    for (const storage::Thread& thread : block.open.threads) {
      for (const storage::OpenSpan& span : thread.open)
        Lasted(span.name, span.begin_ns, news.to_ns);
    }
    for (const storage::FreeSpan& span : block.open.spans)
      Lasted(span.name, span.begin_ns, news.to_ns);
    for (const storage::Launch& launch : block.open.launches)
      Lasted(call(launch), launch.ns, news.to_ns);
  }

  RuleWatch& watch;
  const Rules& rules;
  uint32_t index;
  const storage::Block::Head& head;
  storage::Window news;
  const std::vector<uint8_t>& named;
};

void RuleWatch::Check(const Rules& rules, const storage::Block& block, storage::Window news) {
  static thread_local storage::Replayer replayer;
  for (uint32_t index = 0; index < rules.size(); ++index) {
    if (rules[index].kind == Rule::kDeath) continue;
    const std::vector<std::string> globs(rules[index].name.empty() ? 0 : 1, rules[index].name);
    std::vector<uint8_t> named;
    named.reserve(block.head.names.size());
    for (const storage::Name& name : block.head.names)
      named.push_back(storage::Selection::MatchesAny(globs, name.name) ? 1 : 0);
    if (std::ranges::count(named, 1) == 0) continue;
    Watcher watcher{{}, *this, rules, index, block.head, news, named};
    replayer.Replay(block, watcher);
    watcher.AddRest(block);
  }
}

void RuleWatch::CheckDeath(const Rules& rules, const storage::Block& block, int64_t last_record_ns,
                           int64_t now_ns) {
  size_t spans = block.open.spans.size();
  for (const storage::Thread& thread : block.open.threads) spans += thread.open.size();
  if (spans + block.open.launches.size() == 0) return;
  for (uint32_t index = 0; index < rules.size(); ++index) {
    if (rules[index].kind != Rule::kDeath) continue;
    Fire(rules, index, block.head.process, {last_record_ns, now_ns}, [&] {
      return absl::StrCat("death with ", FormatCount(spans, "span", "spans"), " and ",
                          FormatCount(block.open.launches.size(), "launch", "launches"), " open");
    });
  }
}

}  // namespace tracer::daemon
