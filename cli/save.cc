// tracectl save, convert and report.
#include <csignal>

#include "absl/strings/match.h"
#include "base/text.h"
#include "cli/json.h"
#include "cli/output.h"
#include "cli/output_file.h"

namespace tracer::cli {

absl::StatusOr<OutputFile> OutputFile::Create(const std::string& path, bool overwrite) {
  static constexpr const char* kEndings[] = {".trace", ".pftrace", ".json", ".json.gz",
                                             ".csv",   ".folded",  ".html"};
  static_assert(std::size(kEndings) == v1::SaveRequest::Format_ARRAYSIZE);
  const auto* ending = std::ranges::find_if(
      kEndings, [&](const char* one) { return absl::EndsWithIgnoreCase(path, one); });
  if (ending == std::end(kEndings)) {
    return absl::InvalidArgumentError(
        absl::StrCat("the ending of ", path,
                     " names no format. Use .trace for tracer's own, .pftrace for Perfetto, .json, "
                     ".json.gz, .csv, .folded or .html."));
  }
  ASSIGN_OR_RETURN(NewFile file, NewFile::Create(path, overwrite));
  return OutputFile(path, static_cast<v1::SaveRequest::Format>(ending - kEndings), std::move(file));
}

absl::StatusOr<v1::Coverage> OutputFile::Write(const Source& source) {
  signal(SIGXFSZ, SIG_IGN);  // an error says more
  v1::Coverage coverage;
  v1::SaveRequest request;
  request.set_format(format_);
  RETURN_IF_ERROR(source.Ask(request, [&](const v1::SaveResponse& response) {
    if (!response.advice().empty()) Say(response.advice());
    coverage = response.coverage();
    return file_.Append(response.data());
  }));
  RETURN_IF_ERROR(file_.Commit());
  return coverage;
}

std::string OutputFile::Describe(const v1::Coverage& coverage) const {
  return absl::StrCat(path_, " (", FormatBytes(file_.size()), ", ", DescribeWindow(coverage), ")");
}

absl::Status Save(const Invocation& invocation) {
  ASSIGN_OR_RETURN(OutputFile file, OutputFile::Create(invocation.output, invocation.force));
  ASSIGN_OR_RETURN(const Source source, Source::Open(invocation));
  ASSIGN_OR_RETURN(const v1::Coverage coverage, file.Write(source));
  invocation.json ? PrintJson(coverage)
                  : Print(absl::StrCat("Saved ", Printable(file.Describe(coverage)), "\n"));
  SayDoubts(coverage);
  return absl::OkStatus();
}

absl::Status WriteReport(const Invocation& invocation) {
  if (!absl::EndsWithIgnoreCase(invocation.output, ".html"))
    return absl::InvalidArgumentError("a report's name must end in .html.");
  return Save(invocation);
}

}  // namespace tracer::cli
