// tracectl save and convert.
#include <csignal>

#include "absl/strings/match.h"
#include "base/text.h"
#include "cli/json.h"
#include "cli/output.h"
#include "cli/output_file.h"

namespace tracer::cli {

absl::StatusOr<OutputFile> OutputFile::Create(const std::string& path, bool overwrite) {
  const bool is_perfetto = absl::EndsWithIgnoreCase(path, ".pftrace");
  if (!is_perfetto && !absl::EndsWithIgnoreCase(path, ".trace")) {
    return absl::InvalidArgumentError(
        absl::StrCat("the ending of ", path,
                     " names no format. Use .trace for tracer's own, or .pftrace for Perfetto."));
  }
  ASSIGN_OR_RETURN(NewFile file, NewFile::Create(path, overwrite));
  return OutputFile(path, is_perfetto ? v1::SaveRequest::PERFETTO : v1::SaveRequest::TRACE,
                    std::move(file));
}

absl::StatusOr<v1::Coverage> OutputFile::Write(const Source& source) {
  signal(SIGXFSZ, SIG_IGN);  // an error says more
  v1::Coverage coverage;
  RETURN_IF_ERROR(source.Save(format_, [&](const v1::SaveResponse& response) {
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
  SayLosses(coverage);
  return absl::OkStatus();
}

}  // namespace tracer::cli
