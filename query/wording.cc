#include "query/wording.h"

#include "base/status.h"
#include "base/text.h"

namespace tracer::query {
namespace {

constexpr size_t kMostLossesShown = 10;
// A browser's tab ends near 2 GB, and a loaded trace is a few times its file.
constexpr uint64_t kMostForBrowser = uint64_t{500} << 20;

std::string DescribeLoss(const v1::Loss& loss) {
  const std::string records = FormatCount(loss.records(), "record", "records");
  std::string text = loss.cause() == v1::Loss::DROPPED        ? records + " dropped"
                     : loss.cause() == v1::Loss::WRITE_FAILED ? records + " not written"
                     : loss.cause() == v1::Loss::EVICTED
                         ? records + " evicted by the session's limits"
                     : loss.cause() == v1::Loss::DAMAGED ? "damage"
                                                         : "a gap of unknown size";
  if (loss.pid() != 0) absl::StrAppend(&text, " in pid ", loss.pid());
  absl::StrAppend(&text, ", +", Duration(loss.from_ns()), " to +", Duration(loss.to_ns()));
  return loss.detail().empty() ? text : absl::StrCat(text, ": ", loss.detail());
}

}  // namespace

std::string Duration(int64_t ns) { return FormatDuration(static_cast<double>(ns)); }

std::string DescribeWindow(const v1::Coverage& coverage) {
  return absl::StrFormat("+%.6f s to +%.6f s", static_cast<double>(coverage.from_ns()) / 1e9,
                         static_cast<double>(coverage.to_ns()) / 1e9);
}

std::vector<std::string> DescribeLosses(const v1::Coverage& coverage) {
  std::vector<std::string> lines;
  for (const v1::Loss& loss : coverage.losses()) {
    if (lines.size() < kMostLossesShown) lines.push_back(DescribeLoss(loss));
  }
  if (lines.size() < static_cast<size_t>(coverage.losses_size())) {
    lines.push_back(absl::StrFormat(
        "and more; in all %s dropped, %s evicted and %s", FormatCount(coverage.dropped()),
        FormatCount(coverage.evicted()), FormatCount(coverage.gaps(), "gap", "gaps")));
  }
  return lines;
}

std::string Moment(int64_t ns) { return absl::StrFormat("%+.6fs", static_cast<double>(ns) / 1e9); }

std::vector<std::string> DescribeClocks(const v1::Coverage& coverage) {
  std::vector<std::string> lines;
  if (coverage.has_device_clock_error_ns())
    lines.push_back("device times are right to within " +
                    Duration(coverage.device_clock_error_ns()));
  if (coverage.device_clock_unbounded())
    lines.emplace_back("nothing bounds the error of a device's clock");
  if (coverage.hosts_size() > 1)
    lines.push_back(
        absl::StrCat(coverage.hosts_size(),
                     " hosts are merged on their wall clocks, and are as far apart as those were"));
  return lines;
}

std::string AdviceOnSize(uint64_t bytes, const v1::Coverage& coverage) {
  if (bytes <= kMostForBrowser) return "";
  const double fitting_ns = static_cast<double>(coverage.to_ns() - coverage.from_ns()) *
                            (kMostForBrowser / 2.0) / static_cast<double>(bytes);
  return absl::StrFormat(
      "%s is more than a browser can open. Save a smaller window, such as --last %.3fs, or fewer "
      "processes or categories.",
      FormatBytes(bytes), std::max(fitting_ns / 1e9, 0.001));
}

}  // namespace tracer::query
