// tracectl top.
#include <sys/ioctl.h>

#include <thread>

#include "base/text.h"
#include "cli/json.h"
#include "cli/output.h"
#include "cli/source.h"

namespace tracer::cli {
namespace {

// Line wrapping is off only while a view is drawn, so a signal leaves the terminal as it was.
constexpr char kStartView[] = "\033[H\033[J\033[?7l";
constexpr char kEndView[] = "\033[?7h";

void PrintView(const Invocation& invocation, const v1::TopResponse& top) {
  winsize size{};
  const bool is_terminal = ioctl(STDOUT_FILENO, TIOCGWINSZ, &size) == 0;
  const size_t fitting = size.ws_row == 0 ? 10 : std::max((size.ws_row - 12) / 3, 1);
  if (is_terminal) Print(kStartView);
  Print(absl::StrCat(Printable(invocation.session()), ": ", DescribeWindow(top.coverage()), ", ",
                     FormatCount(top.coverage().dropped()), " dropped\n"));
  if (top.processes().empty()) Print("\nNo process has emitted in this time.\n");
  Print(query::TablesOf(top, invocation.most_rows.value_or(fitting)));
  Print(is_terminal ? kEndView : "\n");
}

}  // namespace

absl::Status Top(const Invocation& invocation) {
  v1::TopRequest request;
  request.set_last_ns(invocation.interval_ns);
  for (uint64_t frame = 1;; ++frame) {
    const auto next =
        std::chrono::steady_clock::now() + std::chrono::nanoseconds(invocation.interval_ns);
    ASSIGN_OR_RETURN(const Source source, Source::Open(invocation));
    v1::TopResponse top;
    RETURN_IF_ERROR(source.Ask(request, query::Into(top)));
    invocation.json ? PrintJson(top) : PrintView(invocation, top);
    RETURN_IF_ERROR(FlushOutput());
    if (frame == invocation.frames) return absl::OkStatus();
    std::this_thread::sleep_until(next);
  }
}

}  // namespace tracer::cli
