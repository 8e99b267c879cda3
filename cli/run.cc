// tracectl run.
#include <sys/stat.h>

#include <algorithm>
#include <filesystem>
#include <set>

#include "absl/time/clock.h"
#include "cli/adapters.h"
#include "cli/command.h"
#include "cli/output.h"
#include "cli/output_file.h"
#include "cli/private_daemon.h"
#include "client/abi/environment.h"
#include "client/abi/socket.h"

namespace tracer::cli {
namespace {

// As in env and timeout.
constexpr int kCaptureFailed = 125;
constexpr int kCannotRun = 126;
constexpr int kNoSuchCommand = 127;

absl::StatusOr<std::string> Placeholder(char letter) {
  const int64_t rank = abi::RankFromEnvironment();
  std::string job = abi::JobFromEnvironment();
  std::ranges::replace(job, '/', '_');
  if (letter == '%') return "%";
  if (letter == 'h') return HostName();
  if (letter == 'p') return absl::StrCat(getpid());
  if (letter == 'r' && rank >= 0) return absl::StrCat(rank);
  if (letter == 'j' && !job.empty()) return job;
  if (letter != 'r' && letter != 'j') {
    return absl::InvalidArgumentError("in -o, a % must be followed by h, p, r, j or another %.");
  }
  return absl::InvalidArgumentError(
      letter == 'r' ? "-o has %r, but no launcher gave a rank. Put tracectl after mpirun or srun, "
                      "or set TRACER_RANK."
                    : "-o has %j, but no launcher named the job. Set TRACER_JOB.");
}

absl::StatusOr<std::string> OutputPath(const Invocation& invocation) {
  const std::string pattern =
      !invocation.output.empty()
          ? invocation.output
          : absl::FormatTime("-%Y%m%d-%H%M%S", absl::Now(), absl::LocalTimeZone()) + "-%h-%p.trace";
  std::string path =
      invocation.output.empty()
          ? std::filesystem::path(invocation.command[0]).filename().string().substr(0, 64)
          : "";
  for (size_t i = 0; i < pattern.size(); ++i) {
    ASSIGN_OR_RETURN(const std::string part,
                     pattern[i] == '%' ? Placeholder(pattern[++i]) : pattern.substr(i, 1));
    path += part;
  }
  return path;
}

// Making the directory is what stops two runs from sharing a name.
absl::Status MakePartial(const std::string& partial, const std::string& path) {
  if (mkdir(partial.c_str(), 0700) == 0) return absl::OkStatus();
  if (errno != EEXIST) return ErrnoError("cannot make ", partial);
  return absl::AlreadyExistsError(absl::StrCat(
      partial, " exists: another run is writing ", path,
      ", or was killed. Choose another name (%r, %p), or read that directory and then remove it."));
}

absl::Status StartRecording(const Invocation& invocation, const std::string& partial,
                            PrivateDaemon& private_daemon) {
  ASSIGN_OR_RETURN(Variables variables, AdapterVariables(invocation.adapters));
  RETURN_IF_ERROR(private_daemon.Start(partial));
  variables.emplace_back(abi::kRuntimeDirVariable, private_daemon.runtime_dir());
  for (const auto& [name, value] : variables) setenv(name.c_str(), value.c_str(), 1);
  ASSIGN_OR_RETURN(v1::StartSessionRequest request, invocation.flags.Request(""));
  request.mutable_limits()->set_max_bytes(invocation.flags.limits.max_bytes());
  ASSIGN_OR_RETURN(const std::unique_ptr<Daemon> daemon, Daemon::In(private_daemon.runtime_dir()));
  return daemon->Start(request).status();
}

// Nobody can ask a private daemon for its status afterwards.
void SayTroubles(const PrivateDaemon& private_daemon) {
  const auto daemon = Daemon::In(private_daemon.runtime_dir());
  const v1::DaemonStatus status =
      daemon.ok() ? (*daemon)->Status().value_or(v1::DaemonStatus()) : v1::DaemonStatus();
  std::set<std::string> notices;
  for (const v1::DaemonStatus::Client& client : status.clients())
    notices.insert(client.process().notice());
  notices.erase("");
  for (const std::string& notice : notices) Say(notice);
}

absl::Status SaveCapture(const std::string& partial, OutputFile& file) {
  ASSIGN_OR_RETURN(const Source source, Source::Open({.sources = {partial}}));
  const absl::StatusOr<v1::Coverage> coverage = file.Write(source);
  if (coverage.ok()) {
    Say("saved " + file.Describe(*coverage));
    SayLosses(*coverage);
  } else if (absl::IsFailedPrecondition(coverage.status())) {
    ASSIGN_OR_RETURN(const v1::Info info, source.Info());
    SayLosses(info.coverage());
    if (info.events() == 0) {
      return absl::NotFoundError(
          "the capture is empty, so nothing was saved. The command must link libtracer or use "
          "OpenCL, Level Zero, CUDA or NVTX, and emit something that the selection allows.");
    }
  }
  return coverage.status();
}

// Sets `exit_status` once the command has run, or has failed to.
absl::Status Trace(const Invocation& invocation, Command& command, int& exit_status) {
  if (const char* size = getenv(abi::kRingSizeVariable);
      size != nullptr && abi::ParseBytes(size) < 0) {
    return absl::InvalidArgumentError(
        absl::StrCat(abi::kRingSizeVariable, "=", size, " is not a size, such as 64MiB."));
  }
  ASSIGN_OR_RETURN(const std::string path, OutputPath(invocation));
  ASSIGN_OR_RETURN(OutputFile file, OutputFile::Create(path, invocation.force));
  const std::string partial = path + ".partial/";
  RETURN_IF_ERROR(MakePartial(partial, path));

  PrivateDaemon daemon;
  absl::Status status = StartRecording(invocation, partial, daemon);
  if (status.ok()) {
    status = command.Start(invocation.command);
    exit_status = status.ok()                ? command.Wait()
                  : absl::IsNotFound(status) ? kNoSuchCommand
                                             : kCannotRun;
  }
  const bool has_run = status.ok();
  if (has_run) SayTroubles(daemon);
  status.Update(daemon.Stop());
  command.RestoreSignals();
  if (has_run) {
    const absl::Status saved = SaveCapture(partial, file);
    if (!saved.ok() && !absl::IsNotFound(saved)) {
      return absl::InternalError(
          absl::StrCat(saved.message(), ". What was recorded is in ", partial));
    }
    status.Update(saved);
  }
  std::error_code ignored;
  std::filesystem::remove_all(partial, ignored);
  return status;
}

}  // namespace

int Run(const Invocation& invocation) {
  int exit_status = 0;
  Command command;
  const absl::Status status = Trace(invocation, command, exit_status);
  if (!status.ok()) Say(status);
  // A shell leaves its loop or script only if the signal itself ended the command.
  if (command.was_interrupted()) raise(SIGINT);
  return exit_status != 0 ? exit_status : status.ok() ? 0 : kCaptureFailed;
}

}  // namespace tracer::cli
