#include "cli/output.h"

#include <unistd.h>

#include <algorithm>
#include <cstdio>

#include "base/text.h"

namespace tracer::cli {
namespace {

constexpr size_t kMostLossesShown = 10;
constexpr int kBarWidth = 30;
// Progress comes every 100 ms.
constexpr int kUpdatesBeforeShown = 3;

bool progress_is_shown = false;
bool has_printed = false;

void WipeProgress() {
  if (std::exchange(progress_is_shown, false)) fputs("\r\033[K", stderr);
}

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

// In characters, which is near enough.
size_t Width(std::string_view text) {
  return std::ranges::count_if(text, [](char c) { return (c & 0xc0) != 0x80; });
}

}  // namespace

void Print(std::string_view text) {
  if (!text.empty() && !std::exchange(has_printed, true)) WipeProgress();
  fwrite_unlocked(text.data(), 1, text.size(), stdout);
}

absl::Status FlushOutput() {
  if (fflush(stdout) == 0 && ferror(stdout) == 0) return absl::OkStatus();
  WipeProgress();
  return ErrnoError("cannot write the output");
}

void Say(std::string_view message) {
  fflush(stdout);
  WipeProgress();
  fprintf(stderr, "tracectl: %s\n", Printable(message).c_str());
}

void Say(const absl::Status& status) { Say(std::string(status.message())); }

void ShowProgress(double fraction) {
  static int updates = 0;
  static auto last = std::chrono::steady_clock::now();
  const auto now = std::chrono::steady_clock::now();
  if (fraction >= 1) WipeProgress();
  if (fraction >= 1 || now - last < std::chrono::milliseconds(90)) return;
  last = now;
  // Data that is streaming, perhaps into a pager, would be mixed up with the bar.
  if (++updates < kUpdatesBeforeShown || isatty(STDERR_FILENO) == 0 ||
      (has_printed && lseek(STDOUT_FILENO, 0, SEEK_CUR) <= 0)) {
    return;
  }
  const std::string bar(static_cast<size_t>(std::max(fraction, 0.0) * kBarWidth), '#');
  fprintf(stderr, "\r[%-*s] %2.0f%%", kBarWidth, bar.c_str(), fraction * 100);
  progress_is_shown = true;
}

std::string_view KindName(v1::Event::Kind kind) {
  constexpr std::string_view kNames[] = {"unknown", "span", "instant", "counter", "device"};
  return kNames[static_cast<size_t>(kind) < std::size(kNames) ? kind : 0];
}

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

std::vector<std::string> DescribeNotices(const v1::Info& info) {
  std::vector<std::string> lines;
  for (const v1::Process& process : info.processes()) {
    if (!process.notice().empty() && lines.size() < kMostLossesShown)
      lines.push_back(absl::StrCat("pid ", process.pid(), ": ", process.notice()));
  }
  return lines;
}

void SayLosses(const v1::Coverage& coverage) {
  for (const std::string& line : DescribeLosses(coverage)) Say("lost: " + line);
}

void Table::Print() const {
  std::vector<std::vector<std::string>> rows = rows_;
  std::vector<size_t> widths(rows[0].size());
  for (std::string& heading : rows[0]) heading.erase(0, heading.starts_with('<') ? 1 : 0);
  for (std::vector<std::string>& row : rows) {
    for (size_t i = 0; i < row.size(); ++i)
      widths[i] = std::max(widths[i], Width(row[i] = Printable(row[i])));
  }
  for (const std::vector<std::string>& row : rows) {
    std::string line;
    for (size_t i = 0; i < row.size(); ++i) {
      const std::string padding(widths[i] - Width(row[i]), ' ');
      line += (rows_[0][i].starts_with('<') ? row[i] + padding : padding + row[i]) + "  ";
    }
    line.resize(line.find_last_not_of(' ') + 1);
    cli::Print(line + "\n");
  }
}

}  // namespace tracer::cli
