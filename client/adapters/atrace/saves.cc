#include "client/adapters/atrace/saves.h"

#include <fcntl.h>
#include <pwd.h>
#include <sys/stat.h>

#include <algorithm>
#include <condition_variable>
#include <deque>
#include <filesystem>

#include "client/adapters/atrace/formats.h"
#include "client/adapters/common/background.h"
#include "client/adapters/common/settings.h"

namespace tracer::atrace {
namespace {

using Path = std::filesystem::path;

constexpr size_t kMostWaiting = 16;
constexpr const char* kTypeNames[] = {"schedule", "progress", "statistics"};

struct Saves {
  Path root;  // empty for the user's home
  std::string process_directory;
  size_t directories_kept;

  std::mutex writing;
  std::deque<Path> directories;

  std::mutex mutex;
  std::condition_variable changed;
  std::deque<std::vector<History>> waiting;  // the first is being written
};
Saves* saves;

std::string PidAndTime() {
  return std::to_string(getpid()) + "_" +
         FormatTime(std::chrono::system_clock::now(), "%Y%m%d%H%M%S", "");
}

Path Home() {
  passwd entry{};
  passwd* found = nullptr;
  char strings[4096];
  getpwuid_r(getuid(), &entry, strings, sizeof(strings), &found);
  return found != nullptr ? found->pw_dir : adapters::Setting("HOME", ".");
}

bool MakeDirectories(const Path& path) {
  Path partial;
  return std::ranges::all_of(path, [&](const Path& part) {
    return mkdir((partial /= part).c_str(), 0750) == 0 || errno == EEXIST;
  });
}

bool Write(const Path& directory, const History& history) {
  std::string stem = std::string(kTypeNames[history.type]) + "_tracer_" + history.name;
  std::ranges::replace(stem, '/', '_');
  const bool is_text = history.structs.empty();
  Path path = directory / (stem + (is_text ? ".txt" : ".bin"));
  // The decoder would read only the first of two in one file.
  for (int copy = 2; !is_text && access(path.c_str(), F_OK) == 0; ++copy)
    path = directory / (stem + "_" + std::to_string(copy) + ".bin");
  const std::string contents = is_text ? TextFile(history) : BinaryFile(history);
  const int fd = MakeDirectories(directory)
                     ? open(path.c_str(), O_WRONLY | O_CREAT | O_APPEND | O_CLOEXEC, 0640)
                     : -1;
  ssize_t count = fd < 0 ? -1 : 0;
  for (size_t done = 0; count >= 0 && done < contents.size(); done += count)
    count = write(fd, contents.data() + done, contents.size() - done);
  const int error = errno;
  if (fd >= 0 && close(fd) == 0 && count >= 0) return true;
  fprintf(stderr, "tracer: Atrace cannot write %s: %s\n", path.c_str(),
          strerror(count < 0 ? error : errno));
  return false;
}

void SaveAllWaiting() {
  std::unique_lock lock(saves->mutex);
  while (!saves->waiting.empty()) {
    const std::vector<History>& next = saves->waiting.front();
    lock.unlock();
    Save(next);
    lock.lock();
    saves->waiting.pop_front();
    saves->changed.notify_all();
  }
}

}  // namespace

void StartSaves() {
  const Saves* parents = saves;
  saves = new Saves;
  saves->process_directory = "trace_" + std::to_string(getpgrp()) + "_" + PidAndTime();
  if (parents != nullptr) {
    saves->root = parents->root;
    saves->directories_kept = parents->directories_kept;
    return;
  }
  std::error_code ignored;
  saves->root = std::filesystem::absolute(adapters::Setting("ASCEND_WORK_PATH"), ignored);
  const size_t kept = strtoul(adapters::Setting("ASCEND_TRACE_RECORD_NUM").c_str(), nullptr, 10);
  saves->directories_kept = kept >= 10 && kept <= 1000 ? kept : 10;
}

TraStatus Save(const std::vector<History>& histories, bool at_exit) {
  const std::lock_guard lock(saves->writing);
  Path directory;
  bool ok = true;
  for (const History& history : histories) {
    if (history.submitted == 0 || history.pid != getpid()) continue;
    if (directory.empty()) {
      directory =
          (saves->root.empty() ? Home() / "ascend" : saves->root) / "atrace" /
          saves->process_directory /
          (std::string(at_exit ? "exit" : kTypeNames[history.type]) + "_event_" + PidAndTime());
    }
    ok = Write(directory, history) && ok;
  }
  std::error_code ignored;
  if (!at_exit && std::filesystem::exists(directory, ignored))
    saves->directories.push_back(directory);
  // A failed save must not push a good one out.
  for (; ok && saves->directories.size() > saves->directories_kept;
       saves->directories.pop_front()) {
    std::filesystem::remove_all(saves->directories.front(), ignored);
  }
  return ok ? TRACE_SUCCESS : TRACE_FAILURE;
}

void SaveLater(std::vector<History> histories) {
  std::unique_lock lock(saves->mutex);
  saves->changed.wait(lock, [] { return saves->waiting.size() < kMostWaiting; });
  saves->waiting.push_back(std::move(histories));
  if (saves->waiting.size() == 1) adapters::RunInBackground(SaveAllWaiting);
}

void WaitForSaves() {
  std::unique_lock lock(saves->mutex);
  saves->changed.wait(lock, [] { return saves->waiting.empty(); });
}

}  // namespace tracer::atrace
