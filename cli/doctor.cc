// tracectl doctor: the steps from a program to a session, in order, and which of them is broken.
#include <filesystem>
#include <span>

#include "absl/strings/match.h"
#include "absl/strings/str_split.h"
#include "absl/strings/strip.h"
#include "base/text.h"
#include "base/version.h"
#include "cli/adapters.h"
#include "cli/daemon.h"
#include "cli/json.h"
#include "cli/output.h"
#include "cli/verbs.h"
#include "client/abi/environment.h"
#include "client/abi/socket.h"
#include "tracer/inline_abi.h"

namespace tracer::cli {
namespace {

// Prints each finding as it comes.
class Findings {
 public:
  explicit Findings(bool json) : json_(json) {}

  void Good(const char* check, const auto&... text) { Add("ok", check, absl::StrCat(text...)); }
  void Note(const char* check, const auto&... text) { Add("note", check, absl::StrCat(text...)); }
  void Problem(const char* check, const auto&... text) {
    any_problem_ = true;
    Add("problem", check, absl::StrCat(text...));
  }
  bool any_problem() const { return any_problem_; }

 private:
  void Add(const char* verdict, const char* check, const std::string& text) const {
    json_ ? PrintJson({{"check", check}, {"verdict", verdict}, {"text", ValidUtf8(text)}})
          : Print(absl::StrFormat("%-8s %-12s %s\n", verdict, check, Printable(text)));
  }

  bool json_;
  bool any_problem_ = false;
};

// Returns the directory whose daemon a program started from here would join, or nothing.
std::string CheckRuntimeDir(Findings& findings) {
  const auto candidates = std::make_unique<abi::RuntimeDirs>();
  candidates->ReadEnvironment();
  for (const abi::RuntimeDirs::Dir& dir : std::span(candidates->dirs, candidates->count)) {
    const std::string path = dir.path.text;
    const absl::StatusOr<Fd> socket =
        ConnectTo(path, abi::kClientSocket, SOCK_SEQPACKET, dir.personal);
    if (socket.ok()) {
      findings.Good("directory", "programs started from here use ", path);
      return path;
    }
    const bool exists = access(path.c_str(), F_OK) == 0 || errno != ENOENT;
    if (absl::IsPermissionDenied(socket.status())) {
      findings.Problem("permissions", "your programs may not reach ", path, "/",
                       abi::kClientSocket);
    } else if (exists) {
      findings.Note("directory", "no daemon of yours or root's listens in ", path);
    } else if (candidates->count == 1) {
      findings.Problem("directory", abi::kRuntimeDirVariable, " is ", path,
                       ", which does not exist. In a container, mount it");
    }
  }
  return "";
}

std::optional<v1::DaemonStatus> CheckDaemon(Findings& findings) {
  const auto daemon = Daemon::Find();
  const absl::StatusOr<v1::DaemonStatus> status =
      daemon.ok() ? (*daemon)->Status() : daemon.status();
  if (!status.ok()) {
    findings.Problem(absl::IsPermissionDenied(status.status()) ? "permissions" : "daemon",
                     status.status().message());
    return std::nullopt;
  }
  findings.Good("daemon", "tracerd ", status->version(), ", pid ", status->pid());
  if (status->version() != kVersion)
    findings.Note("daemon", "tracectl is ", kVersion, ". Restart the daemon after an upgrade");
  for (const std::string& problem : status->problems()) findings.Problem("daemon", problem);
  bool any_running = false;
  for (const v1::Session& session : status->sessions()) {
    if (!session.running()) continue;
    any_running = true;
    const std::string only = DescribeSelection(session.selection());
    session.problem().empty()
        ? findings.Good("session", session.name(), " records ",
                        FormatCount(session.processes(), "process", "processes"),
                        only.empty() ? "" : "; ", only)
        : findings.Problem("session", session.name(), ": ", session.problem());
  }
  if (!any_running) findings.Problem("session", "none is running. Start one with `tracectl start`");
  return *status;
}

void CheckClock(Findings& findings, const std::optional<v1::DaemonStatus>& status) {
  const std::string source = KernelClockSource();
  const bool trusted = source == TRACER_ABI_CLOCKSOURCE;
  if (status ? status->clock() != "counter" : !trusted) {
    findings.Note("clock", "events use the monotonic clock, which costs more than the counter. ",
                  "The kernel's clock source is ", source);
  } else if (trusted) {
    findings.Good("clock", "events use the processor's counter, which the kernel trusts");
  } else {
    findings.Problem("clock",
                     "the daemon uses the processor's counter, but the kernel's clock "
                     "source is ",
                     source, ". Restart it without --clock");
  }
}

void CheckEnvironment(Findings& findings) {
  if (const char* size = getenv(abi::kRingSizeVariable); size && abi::ParseBytes(size) < 0)
    findings.Problem("ring", abi::kRingSizeVariable, "=", size, " is not a size, such as 64MiB");
  for (const Adapter& adapter : Adapters()) {
    const char* value = getenv(adapter.variable);
    if (!adapter.IsInstalled()) {
      findings.Note("adapters", adapter.name, " is not installed");
    } else if (value != nullptr && absl::StrContains(value, adapter.library)) {
      findings.Good("adapters", adapter.name, " is set for programs started from here");
    } else {
      findings.Note("adapters", adapter.name, " needs `tracectl run`, or eval \"$(tracectl env)\"");
    }
  }
}

bool IsSameFile(const std::string& one, const std::string& other) {
  std::error_code error;
  return std::filesystem::equivalent(one, other, error);
}

void ExplainAbsence(Findings& findings, const std::string& proc, const std::string& directory) {
  std::string wanted = directory;
  for (absl::string_view entry : absl::StrSplit(ReadFile(proc + "/environ").value_or(""), '\0')) {
    if (absl::ConsumePrefix(&entry, absl::StrCat(abi::kRuntimeDirVariable, "=")) && !entry.empty())
      wanted = std::string(entry);
  }
  const std::string seen = absl::StrCat(proc, wanted.starts_with('/') ? "/root" : "/cwd/", wanted);
  if (IsSameFile(seen, directory)) {
    findings.Problem("program",
                     "it has not joined. It does at its first trace point, and then "
                     "looks every 256. If the daemon is not in a default directory, it needs ",
                     abi::kRuntimeDirVariable);
  } else if (wanted != directory) {
    findings.Problem("directory", "its ", abi::kRuntimeDirVariable, " is ", wanted, ", not ",
                     directory);
  } else {
    findings.Problem("directory", "its container or mount namespace does not have ", directory,
                     ", or has an older directory of that name. Mount it again");
  }
}

void CheckProgram(Findings& findings, pid_t pid, const std::string& directory,
                  const std::optional<v1::DaemonStatus>& status) {
  const std::string proc = absl::StrCat("/proc/", pid);
  const std::string maps = ReadFile(proc + "/maps").value_or("");
  for (const Adapter& adapter : Adapters()) {
    if (adapter.runtime != nullptr && absl::StrContains(maps, adapter.runtime) &&
        !absl::StrContains(maps, adapter.library)) {
      findings.Problem("adapters", "it has ", adapter.runtime, " but not the ", adapter.name,
                       adapter.IsInstalled() ? " adapter. Start it after eval \"$(tracectl env)\""
                                             : " adapter, which is not installed");
    }
  }
  const v1::DaemonStatus known = status.value_or(v1::DaemonStatus());
  for (const v1::DaemonStatus::Client& client : known.clients()) {
    if (client.process().pid() != pid) continue;
    if (!client.process().notice().empty()) findings.Problem("program", client.process().notice());
    if (client.dropped() != 0)
      findings.Note("ring", "it has dropped ", FormatCount(client.dropped()),
                    "; see `tracectl status`");
    if (!client.problem().empty()) return findings.Problem("program", client.problem());
    if (client.recording()) return findings.Good("program", "it is being recorded");
    if (!client.exited())
      return findings.Problem("program", "it has joined, but no running session selects it");
  }
  if (access(proc.c_str(), F_OK) != 0) {
    findings.Problem("program", "there is no process ", pid);
  } else if (maps.empty()) {
    findings.Problem("permissions", "you may not look into process ", pid, ". Ask as its user");
  } else if (!absl::StrContains(maps, "/memfd:tracer-")) {
    findings.Problem("program", "it has loaded neither libtracer nor an adapter");
  } else if (status && !directory.empty()) {
    ExplainAbsence(findings, proc, directory);
  }
}

}  // namespace

int Doctor(const Invocation& invocation) {
  Findings findings(invocation.json);
  const std::string directory = CheckRuntimeDir(findings);
  const std::optional<v1::DaemonStatus> status = CheckDaemon(findings);
  CheckClock(findings, status);
  invocation.pid == 0 ? CheckEnvironment(findings)
                      : CheckProgram(findings, invocation.pid, directory, status);
  return FlushOutput().ok() && !findings.any_problem() ? 0 : 1;
}

}  // namespace tracer::cli
