#include "client/adapters/omnitrace/run.h"

#include <algorithm>
#include <optional>

#include "client/adapters/common/background.h"
#include "client/adapters/common/capture_file.h"

namespace tracer::omnitrace {
namespace {

// The original's buffer holds Perfetto's packets, which are this many times the size of our
// records.
constexpr uint64_t kTimesLarger = 16;
constexpr uint64_t kLeastBytes = 1 << 20;

struct Run {
  std::mutex mutex;
  std::optional<Settings> settings;
  pid_t capturing_pid = 0;
  bool uses_mpi = false;
  tracer_capture capture{};
};

void Save(Run& run) {
  std::filesystem::path path = run.settings->TimelinePath(run.uses_mpi);
  tracer_capture& capture = run.capture;
  tracer_result result = tracer_capture_stop(&capture, adapters::kAnswerTimeoutMs);
  if (result == TRACER_OK) {
    std::error_code shown_by_open;
    std::filesystem::create_directories(path.parent_path(), shown_by_open);
    result = adapters::WriteWhole(path, /*overwrite=*/false, [&](int fd) {
      return tracer_capture_write(&capture, fd, TRACER_FORMAT_PERFETTO, nullptr,
                                  adapters::kWriteTimeoutMs);
    });
  }
  if (result != TRACER_OK) {
    fprintf(stderr, "tracer: cannot write %s: %s\n", path.c_str(),
            capture.message[0] != '\0' ? capture.message : strerror(errno));
  } else if (capture.lost != 0) {
    fprintf(stderr, "tracer: wrote %s, without %lu records that were lost\n", path.c_str(),
            capture.lost);
  } else {
    fprintf(stderr, "tracer: wrote %s\n", path.c_str());
  }
  tracer_capture_close(&capture);
}

}  // namespace

void Init(Era era) {
  Run& run = adapters::The<Run>();
  const std::lock_guard lock(run.mutex);
  if (phase != Phase::kNew) return;
  const Settings& settings = run.settings.emplace(era);
  if (!settings.Flag("ENABLED", true)) {
    phase = Phase::kOver;
    return;
  }
  category = tracer_category_register("host");
  keeps_one_push_in = settings.Number("SAMPLE_RATE", 1);
  if (settings.WritesTimeline()) {
    const uint64_t kilobytes =
        settings.Number("PERFETTO_BUFFER_SIZE_KB", settings.Number("BUFFER_SIZE_KB", 1024000));
    if (tracer_capture_start(&run.capture, nullptr,
                             std::max(kilobytes / kTimesLarger * 1024, kLeastBytes),
                             adapters::kAnswerTimeoutMs) == TRACER_OK) {
      run.capturing_pid = getpid();
    } else {
      fprintf(stderr, "tracer: no omnitrace file will be written: %s.\n", run.capture.message);
      tracer_capture_close(&run.capture);
    }
  }
  adapters::AtExitOfThisProcess<Finalize>();
  phase = Phase::kActive;
}

void UseMpi() {
  Run& run = adapters::The<Run>();
  const std::lock_guard lock(run.mutex);
  run.uses_mpi = true;
}

void Finalize() {
  Phase active = Phase::kActive;
  if (!phase.compare_exchange_strong(active, Phase::kOver)) return;
  Run& run = adapters::The<Run>();
  if (run.capturing_pid != getpid()) return;
  const std::lock_guard lock(run.mutex);
  Save(run);
}

}  // namespace tracer::omnitrace
