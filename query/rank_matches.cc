#include "query/rank_matches.h"

#include "absl/strings/str_join.h"
#include "base/text.h"
#include "query/coverage.h"
#include "query/events.h"
#include "query/messages.h"

namespace tracer::query {
namespace {

constexpr size_t kMostInstances = 2'000'000;
// An instance in the window may have its partners outside.
constexpr int64_t kMarginNs = 60'000'000'000;

std::optional<std::string> KeyOf(const Event& event, const v1::RanksRequest& request) {
  std::string text;
  for (const std::string& key : request.keys()) {
    const std::optional<storage::Arg> arg = FindArg(event, key);
    if (!arg) return std::nullopt;
    absl::StrAppend(&text, text.empty() ? "" : " ", key, "=", TextOf(*arg));
  }
  return text;
}

}  // namespace

void RankMatches::AddBlock(Reading& reading, Cursor& cursor, const v1::RanksRequest& request) {
  const storage::Block::Head& head = cursor.block.head;
  if (head.process.rank < 0) return;
  google::protobuf::RepeatedPtrField<std::string> globs;
  *globs.Add() = request.name();
  cursor.selected = Named(cursor, globs);
  std::vector<std::tuple<Instance, uint32_t, std::optional<std::string>>> found;
  if (std::ranges::count(cursor.selected, 1) != 0) {
    ForEachEvent(reading, cursor, [&](const Event& event) {
      if (event.has(Event::kBeginMissing) || event.kind == v1::Event::COUNTER) return;
      found.emplace_back(Instance{.ts_ns = event.ts_ns,
                                  .end_ns = event.has(Event::kUnfinished) ? kNoEnd : event.end_ns(),
                                  .tid = event.tid},
                         event.name, KeyOf(event, request));
    });
  }
  const std::lock_guard lock(mutex_);
  ranks_.try_emplace(head.process.rank, head.process);
  if (found.empty()) return;
  ranks_[head.process.rank] = head.process;
  members_.push_back({cursor.ref->summary.stream, head.process});
  for (auto& [instance, name, key] : found) {
    without_key_ += key ? 0 : 1;
    if (!key) continue;
    instance.member = members_.size() - 1;
    instance.label =
        labels_.try_emplace({head.names[name].name, *std::move(key)}, labels_.size()).first->second;
    instances_.push_back(instance);
  }
  if (instances_.size() > kMostInstances) {
    reading.Abort(absl::ResourceExhaustedError(
        "there are over 2 million instances. Take a rarer name, or a key and a narrower window."));
  }
}

absl::Status RankMatches::CheckMembers(const v1::RanksRequest& request) {
  const std::string name = absl::StrCat("\"", request.name().substr(0, 200), "\"");
  if (ranks_.size() < 2) {
    return absl::FailedPreconditionError(
        "fewer than two ranks are selected. A process gets its rank from its launcher's variables, "
        "or from TRACER_RANK.");
  }
  if (instances_.empty()) {
    return absl::FailedPreconditionError(
        without_key_ != 0
            ? absl::StrCat("no ", name, " has the argument ",
                           absl::StrJoin(request.keys(), " and "), ".")
            : absl::StrCat("no rank has a ", name, ". `tracectl stats` lists the names."));
  }
  for (const Member& member : members_) {
    if (member.process.job == members_[0].process.job) continue;
    return absl::FailedPreconditionError(absl::StrCat(
        "the jobs \"", ValidUtf8(member.process.job), "\" and \"",
        ValidUtf8(members_[0].process.job), "\" both have a ", name, ". Select one with --job."));
  }
  std::erase_if(ranks_,
                [this](const auto& rank) { return rank.second.job != members_[0].process.job; });
  return absl::OkStatus();
}

absl::Status RankMatches::CheckNumbering(Reading& whole) const {
  ASSIGN_OR_RETURN(const std::vector<storage::Loss> losses, Losses(whole));
  int64_t last_ns = 0;
  for (const Match match : matches_)
    last_ns = std::max(last_ns, std::ranges::max(match, {}, &Instance::ts_ns).ts_ns);
  const bool is_cut = whole.window().from_ns > 0;
  if (!is_cut && std::ranges::none_of(
                     losses, [&](const storage::Loss& loss) { return loss.from_ns <= last_ns; }))
    return absl::OkStatus();
  return absl::FailedPreconditionError(absl::StrCat(
      is_cut ? "the trace's start was cut off" : "records were lost",
      ", so one rank's Nth instance may not be another's. Match by an argument, with --key."));
}

void RankMatches::Group(storage::Window window) {
  // Merge sorts, since they come in long ordered runs.
  std::ranges::stable_sort(instances_, {}, [this](const Instance& one) {
    return std::tuple(one.label, RankOf(one), one.ts_ns);
  });
  for (size_t i = 1; i < instances_.size(); ++i) {
    const Instance& previous = instances_[i - 1];
    if (previous.label == instances_[i].label && RankOf(previous) == RankOf(instances_[i]))
      instances_[i].occurrence = previous.occurrence + 1;
  }
  const auto identity = [](const Instance& one) { return std::pair(one.label, one.occurrence); };
  std::ranges::stable_sort(instances_, {}, identity);
  for (auto first = instances_.begin(); first != instances_.end();) {
    const auto end = std::find_if(first, instances_.end(), [&](const Instance& one) {
      return identity(one) != identity(*first);
    });
    if (std::any_of(first, end,
                    [&](const Instance& one) { return window.Overlaps(one.ts_ns, one.end_ns); }))
      matches_.emplace_back(first, end);
    first = end;
  }
}

absl::Status RankMatches::Load(const Reading& reading, const v1::RanksRequest& request) {
  storage::Window wide = reading.source().info().window;
  if (!request.keys().empty())
    wide = {wide.Clip(reading.window().from_ns - kMarginNs),
            wide.Clip(reading.window().to_ns + kMarginNs)};
  Reading whole = reading.Part(wide);
  RETURN_IF_ERROR(whole.ForEachBlock(
      [&](size_t /*worker*/, Cursor& cursor) { AddBlock(whole, cursor, request); }));
  RETURN_IF_ERROR(CheckMembers(request));
  Group(reading.window());
  return request.keys().empty() ? CheckNumbering(whole) : absl::OkStatus();
}

void RankMatches::Describe(Match match, v1::RanksResponse::Match& message) const {
  const Instance& one = match.front();
  const auto& [name, key] = std::ranges::find_if(labels_, [&](const auto& entry) {
                              return entry.second == one.label;
                            })->first;
  message.set_name(ValidUtf8(name));
  message.set_key(key.empty() || one.occurrence != 0
                      ? absl::StrCat(ValidUtf8(key), "#", one.occurrence + 1)
                      : ValidUtf8(key));
}

}  // namespace tracer::query
