// The tracer that writes PoCL's text format. As there, a command's lines come when it ends.
#include <fcntl.h>
#include <strings.h>
#include <unistd.h>

#include <algorithm>
#include <cstdio>
#include <mutex>
#include <unordered_map>

#include "client/adapters/common/immortal.h"
#include "client/adapters/common/settings.h"
#include "client/adapters/opencl/tracers.h"

namespace tracer::opencl {
namespace {

struct Step {
  const char* word;
  cl_profiling_info stamp;
  bool wanted;
};
Step steps[] = {{"queued", CL_PROFILING_COMMAND_QUEUED},
                {"submitted", CL_PROFILING_COMMAND_SUBMIT},
                {"running", CL_PROFILING_COMMAND_START},
                {"complete", CL_PROFILING_COMMAND_END}};

int log_fd = -1;

void Init() {
  for (const std::string& word :
       adapters::ListSetting("TRACER_OPENCL_TEXT_FILTER", "queued,submitted,running,complete")) {
    Step* step = std::ranges::find_if(
        steps, [&](const Step& s) { return strcasecmp(s.word, word.c_str()) == 0; });
    if (step != std::end(steps)) {
      step->wanted = true;
    } else {
      fprintf(stderr,
              "tracer: \"%s\" in TRACER_OPENCL_TEXT_FILTER is not queued, submitted, running or "
              "complete\n",
              word.c_str());
    }
  }
  const std::string path = adapters::Setting(
      "TRACER_OPENCL_TEXT_FILE", "tracer_opencl_events." + std::to_string(getpid()) + ".log");
  log_fd = open(path.c_str(), O_WRONLY | O_CREAT | O_APPEND | O_CLOEXEC, 0666);
  if (log_fd < 0) fprintf(stderr, "tracer: cannot write %s: %m\n", path.c_str());
}

// Kernels and memory objects are numbered by their addresses, as they are first seen.
std::string IdOf(const void* object) {
  struct Ids {
    std::mutex mutex;
    std::unordered_map<const void*, size_t> by_address;
  };
  Ids& ids = adapters::The<Ids>();
  const std::lock_guard lock(ids.mutex);
  return std::to_string(
      ids.by_address.try_emplace(object, ids.by_address.size() + 1).first->second);
}

std::string Details(const Command& command) {
  const Work& work = command.work;
  if (work.object == nullptr) return "";
  if (work.kind == TRACER_WORK_KERNEL)
    return "KERNEL ID " + IdOf(work.object) + " | name=" + command.kernel_name;
  std::ostringstream text;
  text << "MEM ID " << (work.target == nullptr ? "" : "FROM ") << IdOf(work.object);
  if (work.target != nullptr) text << " | MEM ID TO " << IdOf(work.target);
  if (work.bytes != 0) text << " | size=" << work.bytes;
  if (work.host != nullptr) text << " | host_ptr=" << work.host;
  return text.str();
}

void Write(cl_event event, int status) {
  const Command* command = UpdatedCommand();
  if (status > CL_COMPLETE || command == nullptr) return;
  const std::string details = Details(*command);
  std::ostringstream lines;
  lines.imbue(std::locale::classic());
  for (const Step& step : steps) {
    if (!step.wanted) continue;
    const bool failed = status < 0 && step.stamp == CL_PROFILING_COMMAND_END;
    lines << Stamp(event, step.stamp) << " | EV ID " << command->id << " | DEV "
          << command->queue.device_index + 1 << " | CQ " << command->queue.number << " | "
          << command->work.type << " | " << (failed ? "FAILED" : step.word) << " | " << details
          << "\n";
  }
  for (const uint64_t earlier : command->waits_for)
    lines << "DEP | EV ID " << earlier << " -> EV ID " << command->id << "\n";
  // One write, so that threads and processes do not mix their lines and _exit loses none.
  std::ignore = write(log_fd, lines.view().data(), lines.view().size());
}

}  // namespace

const tracer_opencl_tracer kTextTracer = {"text", Init, Write};

}  // namespace tracer::opencl
