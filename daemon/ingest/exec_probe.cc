#include "daemon/ingest/exec_probe.h"

#include <csignal>
#include <sstream>
#include <string>
#include <system_error>
#include <thread>

#include "base/files.h"

namespace tracer::daemon {
namespace {

constexpr uint64_t kExitingFlag = 4;  // the kernel's PF_EXITING

std::string Read(pid_t pid, const char* name) {
  return ReadFile(absl::StrCat("/proc/", pid, "/", name)).value_or("");
}

bool IsAlive(pid_t pid) {
  const std::string stat = Read(pid, "stat");
  std::istringstream fields(stat.substr(stat.rfind(')') + 1));
  std::string skipped;
  for (int field = 3; field < 9; ++field) fields >> skipped;
  uint64_t flags = 0;
  return fields >> flags && (flags & kExitingFlag) == 0;
}

void Probe(pid_t pid, const std::shared_ptr<std::atomic<Fate>>& fate,
           const std::shared_ptr<void>& /*token*/) {
  if (!IsAlive(pid)) return;
  *fate = Fate::kLivesOn;
  const std::string maps = Read(pid, "maps");
  if (maps.find("/memfd:tracer-ring") != std::string::npos) {
    *fate = Fate::kUnknown;
  } else if (!maps.empty() && IsAlive(pid)) {  // a death cuts the list short
    *fate = Fate::kExeced;
  }
}

}  // namespace

bool IsGone(pid_t pid) { return pid > 0 && kill(pid, 0) != 0 && errno == ESRCH; }

std::shared_ptr<const std::atomic<Fate>> ProbeForExec(pid_t pid, std::shared_ptr<void> token) {
  auto fate = std::make_shared<std::atomic<Fate>>(Fate::kUnknown);
  try {
    std::thread(Probe, pid, fate, std::move(token)).detach();
  } catch (const std::system_error&) {
    // With no thread to be had, it stays unknown.
  }
  return fate;
}

}  // namespace tracer::daemon
