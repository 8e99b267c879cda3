#include "cli/output.h"

#include <unistd.h>

#include <algorithm>
#include <csignal>
#include <cstdio>

#include "absl/strings/str_join.h"
#include "base/text.h"

namespace tracer::cli {
namespace {

constexpr size_t kMostNoticesShown = 10;
constexpr int kBarWidth = 30;
// Progress comes every 100 ms.
constexpr int kUpdatesBeforeShown = 3;

bool progress_is_shown = false;
bool has_printed = false;

void WipeProgress() {
  if (std::exchange(progress_is_shown, false)) fputs("\r\033[K", stderr);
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
  // SIGPIPE would have ended us as quietly, had our parent not ignored it.
  if (errno == EPIPE) _exit(128 + SIGPIPE);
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

std::string DescribeSelection(const v1::Selection& selection) {
  std::vector<std::string> parts;
  const auto add = [&parts](const char* what, const auto& list, const char* quote) {
    if (!list.empty())
      parts.push_back(absl::StrCat(what, " ", quote,
                                   absl::StrJoin(list, absl::StrCat(quote, ", ", quote)), quote));
  };
  add("only category", selection.categories(), "\"");
  add("not category", selection.excluded_categories(), "\"");
  add("only pid", selection.pids(), "");
  add("only process", selection.processes(), "\"");
  add("only user", selection.uids(), "");
  add("only job", selection.jobs(), "\"");
  add("only rank", selection.ranks(), "");
  return absl::StrJoin(parts, "; ");
}

std::vector<std::string> DescribeNotices(const v1::Info& info) {
  std::vector<std::string> lines;
  for (const v1::Process& process : info.processes()) {
    if (!process.notice().empty() && lines.size() < kMostNoticesShown)
      lines.push_back(absl::StrCat("pid ", process.pid(), ": ", process.notice()));
  }
  return lines;
}

void SayLosses(const v1::Coverage& coverage) {
  for (const std::string& line : DescribeLosses(coverage)) Say("lost: " + line);
}

void SayDoubts(const v1::Coverage& coverage) {
  SayLosses(coverage);
  for (const std::string& line : query::DescribeClocks(coverage)) Say(line);
}

void Print(const query::TextTables& tables) {
  for (const query::TextTable& text : tables) {
    Print(text.title.empty() ? "\n" : absl::StrCat("\n", Printable(text.title), "\n"));
    Table table(text.headings);
    for (const std::vector<std::string>& row : text.rows) table.Add(row);
    if (table.size() != 0) table.Print();
    if (!text.note.empty()) Print(text.note + "\n");
  }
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
