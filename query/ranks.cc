// Ranks(): which rank is late, by how much, and what it was doing.
#include "query/activity.h"
#include "query/coverage.h"
#include "query/messages.h"
#include "query/rank_matches.h"
#include "query/responses.h"

namespace tracer::query {
namespace {

using Instance = RankMatches::Instance;
using Match = RankMatches::Match;
using Edge = int64_t Instance::*;

constexpr size_t kMostWorst = 10;
constexpr size_t kMostDoing = 5;
constexpr int kMostMissing = 64;

struct Lateness {
  Match match;
  const Instance* last;
  const Instance* median;  // of the others
  int64_t ns;              // after the median
  int64_t spread_ns;       // after the first
};

// Of the matches in which two or more ranks have the edge.
std::vector<Lateness> Measure(const RankMatches& all, Edge edge) {
  std::vector<Lateness> list;
  std::vector<const Instance*> sorted;
  for (const Match match : all.matches()) {
    sorted.clear();
    for (const Instance& one : match) {
      if (one.*edge != RankMatches::kNoEnd) sorted.push_back(&one);
    }
    if (sorted.size() < 2) continue;
    std::ranges::sort(sorted, {}, edge);
    const int64_t last_ns = sorted.back()->*edge;
    const Instance* median = sorted[(sorted.size() - 1) / 2];
    list.push_back(
        {match, sorted.back(), median, last_ns - median->*edge, last_ns - sorted.front()->*edge});
  }
  return list;
}

double TotalSpread(const std::vector<Lateness>& list) {
  double sum = 0;
  for (const Lateness& late : list) sum += static_cast<double>(late.spread_ns);
  return sum;
}

void DescribeFirstIncomplete(const RankMatches& all, v1::RanksResponse& response) {
  Match first;
  for (const Match match : all.matches()) {
    if (match.size() < all.ranks().size() && (first.empty() || match[0].ts_ns < first[0].ts_ns))
      first = match;
  }
  if (first.empty()) return;
  v1::RanksResponse::Match& message = *response.mutable_first_incomplete();
  all.Describe(first, message);
  const Instance& last = *std::ranges::max_element(first, {}, &Instance::ts_ns);
  message.set_ts_ns(last.ts_ns);
  message.set_rank(all.RankOf(last));
  std::set<int64_t> present;
  for (const Instance& one : first) present.insert(all.RankOf(one));
  for (const auto& [rank, process] : all.ranks()) {
    if (!present.contains(rank) && message.missing_ranks_size() < kMostMissing)
      message.add_missing_ranks(rank);
  }
}

struct Tally {
  v1::RanksResponse::Rank message;
  std::vector<int64_t> ends_ns;
  // On the way to the edges at which it was the last: its own time, and the median rank's.
  Activities own;
  Activities typical;

  // Where the way to a begin starts.
  int64_t EndBefore(int64_t ns, int64_t otherwise_ns) const {
    const auto after = std::ranges::lower_bound(ends_ns, ns);
    return after == ends_ns.begin() ? std::min(otherwise_ns, ns) : after[-1];
  }
};

// What a rank does just before it arrives is seldom why it is late, so its whole way there is
// compared with the median rank's.
absl::Status SendRanks(const Reading& reading, const RankMatches& all,
                       const std::vector<Lateness>& list, Edge edge,
                       Responses<v1::RanksResponse>& responses) {
  std::map<int64_t, Tally> ranks;
  for (const Match match : all.matches()) {
    for (const Instance& one : match) ranks[all.RankOf(one)].ends_ns.push_back(one.end_ns);
  }
  for (auto& [number, tally] : ranks) std::ranges::stable_sort(tally.ends_ns);
  const auto start_of = [&](const Instance& one) {
    return edge == &Instance::end_ns
               ? one.ts_ns
               : ranks[all.RankOf(one)].EndBefore(one.ts_ns, reading.window().Clip(0));
  };
  std::vector<Probe> probes;
  probes.reserve(2 * list.size());
  for (const Lateness& late : list) {
    Tally& tally = ranks[all.RankOf(*late.last)];
    v1::RanksResponse::Rank& rank = tally.message;
    rank.set_times_last(rank.times_last() + 1);
    rank.set_late_ns(rank.late_ns() + std::min(late.ns, INT64_MAX - rank.late_ns()));
    rank.set_max_late_ns(std::max(rank.max_late_ns(), late.ns));
    const int64_t from_ns = std::min(start_of(*late.last), start_of(*late.median));
    probes.push_back(
        {all.MemberOf(*late.last).stream, late.last->tid, from_ns, late.last->*edge, &tally.own});
    probes.push_back({all.MemberOf(*late.median).stream, late.median->tid, from_ns,
                      late.median->*edge, &tally.typical});
  }
  RETURN_IF_ERROR(AddActivities(reading, std::move(probes)));
  std::vector<v1::RanksResponse::Rank*> sorted;
  for (const auto& [number, process] : all.ranks()) {
    auto& [rank, ends_ns, doing, typical] = ranks[number];
    for (const auto& [activity, ns] : typical) doing[activity] -= ns;
    rank.set_instances(ends_ns.size());
    rank.set_rank(number);
    *rank.mutable_process() = ToMessage(process);
    rank.set_missing(all.matches().size() - rank.instances());
    *rank.mutable_doing() = Largest(doing, kMostDoing);
    sorted.push_back(&rank);
  }
  std::ranges::stable_sort(sorted, std::greater(), &v1::RanksResponse::Rank::late_ns);
  for (const v1::RanksResponse::Rank* rank : sorted)
    RETURN_IF_ERROR(responses.Added(*responses.next().add_ranks() = *rank));
  return absl::OkStatus();
}

}  // namespace

absl::Status Ranks(const storage::Source& source, const v1::RanksRequest& request,
                   const Sink<v1::RanksResponse>& sink) {
  if (request.name().empty()) return absl::InvalidArgumentError("name is empty.");
  Responses responses(sink);
  Reading reading(source, responses.AsProgress());
  RETURN_IF_ERROR(reading.SetScope(request.scope()));
  RankMatches all;
  RETURN_IF_ERROR(all.Load(reading, request));

  std::vector<Lateness> list = Measure(all, &Instance::ts_ns);
  std::vector<Lateness> other = Measure(all, &Instance::end_ns);
  // A skew between clocks widens both edges alike, and is no reason to prefer the end.
  const bool by_end = request.edge() == v1::RanksRequest::WIDER
                          ? TotalSpread(other) > 1.1 * TotalSpread(list)
                          : request.edge() == v1::RanksRequest::END;
  if (by_end) list.swap(other);
  const Edge edge = by_end ? &Instance::end_ns : &Instance::ts_ns;
  RETURN_IF_ERROR(SendRanks(reading, all, list, edge, responses));

  v1::RanksResponse& response = responses.next();
  response.set_edge(by_end ? v1::RanksRequest::END : v1::RanksRequest::BEGIN);
  response.set_matches(all.matches().size());
  const auto worst = std::span(list).first(std::min(list.size(), kMostWorst));
  std::ranges::partial_sort(list, list.begin() + std::ssize(worst), std::greater(), &Lateness::ns);
  for (const Lateness& late : worst) {
    v1::RanksResponse::Match& message = *response.add_worst();
    all.Describe(late.match, message);
    message.set_ts_ns(late.last->*edge);
    message.set_late_ns(late.ns);
    message.set_rank(all.RankOf(*late.last));
  }
  DescribeFirstIncomplete(all, response);
  if (reading.notes().hosts.size() > 1 && !other.empty()) {
    const auto middle = other.begin() + std::ssize(other) / 2;
    std::ranges::nth_element(other, middle, {}, &Lateness::spread_ns);
    response.set_clock_uncertainty_ns(middle->spread_ns);
  }
  return responses.Finish(Coverage(reading));
}

}  // namespace tracer::query
