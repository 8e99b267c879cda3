// tracectl stats, idle, pending, ranks and diff: each asks, and prints the answer.
#include "cli/json.h"
#include "cli/output.h"
#include "cli/source.h"

namespace tracer::cli {
namespace {

constexpr uint64_t kDefaultRows = 40;

template <typename Response>
absl::StatusOr<Response> Ask(const Invocation& invocation, const auto& request) {
  ASSIGN_OR_RETURN(const Source source, Source::Open(invocation));
  Response whole;
  RETURN_IF_ERROR(source.Ask(request, query::Into(whole)));
  return whole;
}

// `details` are what its tables need. `if_empty` is said if there are none.
absl::Status Show(const Invocation& invocation, const auto& answer, const std::string& heading,
                  const char* if_empty, const auto&... details) {
  const query::TextTables tables =
      query::TablesOf(answer, details..., invocation.most_rows.value_or(kDefaultRows));
  if (invocation.json) {
    PrintJson(answer);
  } else {
    Print(heading + "\n");
    Print(tables);
  }
  if (tables.empty()) Say(if_empty);
  SayDoubts(answer.coverage());
  return FlushOutput();
}

std::string WindowOf(const auto& answer) { return "Window: " + DescribeWindow(answer.coverage()); }

absl::StatusOr<v1::DiffResponse> Compare(const Invocation& invocation) {
  std::vector<v1::ProfileResponse> sides;
  for (const std::string& name : invocation.sources) {
    Invocation one = invocation;
    one.sources = {name};
    ASSIGN_OR_RETURN(sides.emplace_back(), Ask<v1::ProfileResponse>(one, invocation.diff.base()));
    if (sides.back().rows().empty() && sides.back().coverage().losses().empty())
      return absl::FailedPreconditionError(
          absl::StrCat("no finished span or device event in ", name, " matches."));
  }
  v1::DiffResponse diff;
  RETURN_IF_ERROR(query::Diff(sides.at(0), sides.at(1), invocation.diff, query::Into(diff)));
  for (const std::string& loss : DescribeLosses(diff.base_coverage()))
    Say("lost in the base: " + loss);
  RETURN_IF_ERROR(Show(invocation, diff,
                       absl::StrCat("Base: ", DescribeWindow(diff.base_coverage()),
                                    "\nNew:  ", DescribeWindow(diff.coverage())),
                       ""));
  return diff;
}

}  // namespace

absl::Status Stats(const Invocation& invocation) {
  ASSIGN_OR_RETURN(v1::StatsResponse stats, Ask<v1::StatsResponse>(invocation, invocation.stats));
  if (invocation.json && invocation.most_rows > 0) {
    std::map<v1::Event::Kind, uint64_t> counts;
    for (v1::StatsRow& row : std::exchange(*stats.mutable_rows(), {})) {
      if (++counts[row.kind()] <= invocation.most_rows) *stats.add_rows() = std::move(row);
    }
  }
  return Show(invocation, stats, WindowOf(stats),
              "no span or device event matches. `tracectl info` shows what there is.",
              invocation.stats);
}

absl::Status Idle(const Invocation& invocation) {
  ASSIGN_OR_RETURN(const auto idle, Ask<v1::IdleResponse>(invocation, v1::IdleRequest()));
  return Show(invocation, idle, WindowOf(idle),
              "no device did any selected work in the window. `tracectl run` and `tracectl env` "
              "trace device runtimes.");
}

absl::Status Pending(const Invocation& invocation) {
  ASSIGN_OR_RETURN(const auto pending, Ask<v1::PendingResponse>(invocation, v1::PendingRequest()));
  return Show(invocation, pending, "At " + query::Moment(pending.at_ns()),
              "no span or launch is open.");
}

absl::Status Ranks(const Invocation& invocation) {
  ASSIGN_OR_RETURN(const auto ranks, Ask<v1::RanksResponse>(invocation, invocation.ranks));
  return Show(invocation, ranks, WindowOf(ranks), "");
}

int Diff(const Invocation& invocation) {
  const absl::StatusOr<v1::DiffResponse> diff = Compare(invocation);
  if (diff.ok())
    return diff->verdict() == v1::DiffResponse::SAME     ? 0
           : diff->verdict() == v1::DiffResponse::SLOWER ? 1
                                                         : 3;
  Say(diff.status());
  return 2;
}

}  // namespace tracer::cli
