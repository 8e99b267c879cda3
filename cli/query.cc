// tracectl query and tail.
#include <poll.h>

#include <csignal>

#include "base/text.h"
#include "cli/json.h"
#include "cli/output.h"
#include "cli/source.h"

namespace tracer::cli {
namespace {

std::string ValueText(const v1::Argument& argument) {
  return argument.has_string_value() ? absl::StrCat("\"", argument.string_value(), "\"")
                                     : query::TextOf(argument);
}

void PrintText(const v1::Event& event) {
  std::string text =
      absl::StrCat(event.category(), ": ",
                   event.begin_missing() ? "(an end whose begin is missing)" : event.name());
  if (event.has_value()) absl::StrAppend(&text, " = ", ValueText(event.value()));
  for (const v1::Argument& argument : event.args())
    absl::StrAppend(&text, " ", argument.key(), "=", ValueText(argument));
  if (event.kind() == v1::Event::DEVICE) absl::StrAppend(&text, " on queue ", event.queue());
  if (event.status() != 0) absl::StrAppend(&text, ", failed with ", event.status());
  if (!event.host().empty()) absl::StrAppend(&text, ", on ", event.host());
  if (event.has_launch()) {
    text += ", from ";
    for (const std::string& name : event.launch().stack()) absl::StrAppend(&text, name, " > ");
    text += event.launch().name();
  }
  const std::string duration = event.has_dur_ns()   ? Duration(event.dur_ns())
                               : event.unfinished() ? "unfinished"
                               : event.impossible() ? "impossible"
                                                    : "";
  Print(absl::StrFormat("%15.9f  %10s  %7d  %7d  %-7s  %s\n",
                        static_cast<double>(event.ts_ns()) / 1e9, duration, event.pid(),
                        event.tid(), event.trigger() ? "trigger" : ToAbsl(KindName(event.kind())),
                        Printable(text)));
}

absl::Status PrintEvents(const v1::QueryResponse& response, bool json, uint64_t& count) {
  for (const v1::Event& event : response.events()) {
    if (count++ == 0 && !json)
      Print("       time (s)    duration      pid      tid  kind     event\n");
    json ? PrintJson(event) : PrintText(event);
  }
  return FlushOutput();
}

v1::QueryRequest RequestOf(const Invocation& invocation) {
  v1::QueryRequest request = invocation.query;
  request.set_limit(invocation.most_rows.value_or(0));
  return request;
}

}  // namespace

absl::Status Query(const Invocation& invocation) {
  ASSIGN_OR_RETURN(const Source source, Source::Open(invocation));
  uint64_t count = 0;
  v1::Coverage coverage;
  RETURN_IF_ERROR(source.Ask(RequestOf(invocation), [&](const v1::QueryResponse& response) {
    coverage = response.coverage();
    return PrintEvents(response, invocation.json, count);
  }));
  Say(absl::StrCat(FormatCount(count, "event", "events"), " from ", DescribeWindow(coverage)));
  SayDoubts(coverage);
  return absl::OkStatus();
}

absl::Status Tail(const Invocation& invocation) {
  ASSIGN_OR_RETURN(const Source source, Source::Open(invocation));
  uint64_t count = 0;
  bool started = false;
  RETURN_IF_ERROR(source.Tail(RequestOf(invocation), [&](const v1::QueryResponse& response) {
    if (!std::exchange(started, true))
      Say(absl::StrCat("following \"", invocation.session(), "\". A span shows when it ends."));
    SayLosses(response.coverage());
    // A quiet session would never write to the pipe, and so never learn that it is closed.
    if (pollfd reader{STDOUT_FILENO}; poll(&reader, 1, 0) > 0) raise(SIGPIPE);
    return PrintEvents(response, invocation.json, count);
  }));
  if (count == 0 || count != invocation.most_rows) Say("the session has stopped.");
  return absl::OkStatus();
}

}  // namespace tracer::cli
