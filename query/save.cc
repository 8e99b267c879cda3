// Save(): a file's bytes as a stream of messages.
#include "query/coverage.h"
#include "query/exports.h"
#include "query/responses.h"
#include "query/wording.h"

namespace tracer::query {
namespace {

absl::Status NothingToSave(Reading& reading) {
  ASSIGN_OR_RETURN(const v1::Coverage coverage, Coverage(reading));
  const storage::Selection& selection = reading.selection();
  const storage::Window& window = reading.window();
  std::string why =
      "No program has emitted any that the session selects. `tracectl status` lists the programs "
      "that are connected.";
  if (!selection.TakesAllCategories() || !selection.TakesAllProcesses() || window.from_ns > 0 ||
      window.to_ns < reading.source().info().end_ns) {
    why = "None matches the selection and the window. `tracectl info` shows what there is.";
  } else if (coverage.losses_size() != 0) {
    why = "Whatever was emitted has been lost; `tracectl info` says how.";
  }
  return absl::FailedPreconditionError("there are no events to save. " + why);
}

absl::Status Write(v1::SaveRequest::Format format, Reading& reading, const ByteSink& out) {
  static constexpr absl::Status (*kWriters[])(Reading&, const ByteSink&) = {
      WriteTrace, WritePerfetto, WriteJson, WriteJson, WriteCsv, WriteFolded, WriteReport};
  static_assert(std::size(kWriters) == v1::SaveRequest::Format_ARRAYSIZE);
  return kWriters[format](reading, out);
}

}  // namespace

absl::Status Save(const storage::Source& source, const v1::SaveRequest& request,
                  const Sink<v1::SaveResponse>& sink) {
  if (!v1::SaveRequest::Format_IsValid(request.format())) {
    return absl::InvalidArgumentError("format has a value that this version does not know.");
  }
  Responses responses(sink);
  Reading reading(source, responses.AsProgress());
  RETURN_IF_ERROR(reading.SetScope(request.scope()));
  ASSIGN_OR_RETURN(const std::optional<int64_t> newest, reading.NewestEvent());
  if (!newest) return NothingToSave(reading);

  const ByteSink out = [&responses](std::string_view bytes) -> absl::Status {
    while (!bytes.empty()) {
      const std::string_view piece = bytes.substr(0, responses.kMessageBytes);
      *responses.next().mutable_data() += piece;
      bytes.remove_prefix(piece.size());
      RETURN_IF_ERROR(responses.Added(piece.size()));
    }
    return absl::OkStatus();
  };
  const v1::SaveRequest::Format format = request.format();
  uint64_t plain_bytes = 0;
  const auto write = [&](const ByteSink& to) {
    return Write(format, reading, [&](std::string_view bytes) {
      plain_bytes += bytes.size();
      return to(bytes);
    });
  };
  RETURN_IF_ERROR(format == v1::SaveRequest::JSON_GZ ? Gzip(write, out) : write(out));
  ASSIGN_OR_RETURN(const v1::Coverage coverage, Coverage(reading));
  if (format == v1::SaveRequest::PERFETTO || format == v1::SaveRequest::JSON ||
      format == v1::SaveRequest::JSON_GZ)
    responses.next().set_advice(AdviceOnSize(plain_bytes, coverage));
  return responses.Finish(coverage);
}

}  // namespace tracer::query
