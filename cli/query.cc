// tracectl query.
#include "base/text.h"
#include "cli/json.h"
#include "cli/output.h"
#include "cli/source.h"

namespace tracer::cli {
namespace {

std::string ValueText(const v1::Argument& argument) {
  if (argument.has_int_value()) return absl::StrCat(argument.int_value());
  if (argument.has_uint_value()) return absl::StrCat(argument.uint_value());
  if (argument.has_double_value()) return absl::StrFormat("%.15g", argument.double_value());
  if (argument.has_bool_value()) return argument.bool_value() ? "true" : "false";
  if (argument.has_hex_value()) return absl::StrFormat("0x%x", argument.hex_value());
  return absl::StrCat("\"", argument.string_value(), "\"");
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

}  // namespace

absl::Status Query(const Invocation& invocation) {
  ASSIGN_OR_RETURN(const Source source, Source::Open(invocation));
  v1::QueryRequest request = invocation.query;
  request.set_limit(invocation.most_rows.value_or(0));
  uint64_t count = 0;
  v1::Coverage coverage;
  RETURN_IF_ERROR(source.Query(request, [&](const v1::QueryResponse& response) {
    for (const v1::Event& event : response.events()) {
      if (count++ == 0 && !invocation.json)
        Print("       time (s)    duration      pid      tid  kind     event\n");
      invocation.json ? PrintJson(event) : PrintText(event);
    }
    coverage = response.coverage();
    return FlushOutput();
  }));
  Say(absl::StrCat(FormatCount(count, "event", "events"), " from ", DescribeWindow(coverage)));
  SayLosses(coverage);
  return absl::OkStatus();
}

}  // namespace tracer::cli
