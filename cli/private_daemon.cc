#include "cli/private_daemon.h"

#include <fcntl.h>
#include <spawn.h>
#include <sys/socket.h>
#include <sys/wait.h>

#include <array>
#include <vector>

#include "cli/command.h"
#include "cli/install_root.h"

namespace tracer::cli {
namespace {

constexpr int kLifelineFd = 3;

}  // namespace

absl::Status PrivateDaemon::Start(const std::string& data_dir) {
  std::error_code error;
  std::filesystem::path temporary = std::filesystem::temp_directory_path(error);
  std::string directory =
      std::filesystem::absolute(error ? "/tmp" : temporary, error) / "tracerd-run-XXXXXX";
  if (mkdtemp(directory.data()) == nullptr) return ErrnoError("cannot make ", directory);
  runtime_dir_ = directory;
  std::array<int, 2> ends{};
  if (socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends.data()) != 0)
    return ErrnoError("cannot start tracerd");
  lifeline_ = Fd(ends[0]);
  Fd theirs(ends[1]);

  // It must not hold the job's pipes open.
  posix_spawn_file_actions_t actions;
  posix_spawn_file_actions_init(&actions);
  posix_spawn_file_actions_adddup2(&actions, theirs.get(), kLifelineFd);
  posix_spawn_file_actions_addclosefrom_np(&actions, kLifelineFd + 1);
  posix_spawn_file_actions_addopen(&actions, STDIN_FILENO, "/dev/null", O_RDWR, 0);
  posix_spawn_file_actions_adddup2(&actions, STDIN_FILENO, STDOUT_FILENO);
  posix_spawnattr_t attributes;
  posix_spawnattr_init(&attributes);
  posix_spawnattr_setflags(&attributes, POSIX_SPAWN_SETSID);
  const std::vector<std::string> command = {InstallRoot() / "bin/tracerd",
                                            "--runtime-dir",
                                            runtime_dir_,
                                            "--data-dir",
                                            data_dir,
                                            "--lifeline-fd",
                                            absl::StrCat(kLifelineFd)};
  errno = posix_spawn(&pid_, command[0].c_str(), &actions, &attributes, Pointers(command).data(),
                      environ);
  absl::Status status = errno == 0 ? absl::OkStatus() : ErrnoError("cannot start ", command[0]);
  posix_spawn_file_actions_destroy(&actions);
  posix_spawnattr_destroy(&attributes);
  theirs = Fd();
  char ready = 0;
  if (status.ok() && read(lifeline_.get(), &ready, 1) != 1)
    status = absl::InternalError("the private tracerd did not start.");
  return status;
}

absl::Status PrivateDaemon::Stop() {
  lifeline_ = Fd();
  int status = 0;
  if (pid_ != 0) waitpid(std::exchange(pid_, 0), &status, 0);
  std::error_code ignored;
  if (!runtime_dir_.empty()) std::filesystem::remove_all(runtime_dir_, ignored);
  if (status == 0) return absl::OkStatus();
  return absl::InternalError(
      "the private tracerd ended before the command did, so the trace is incomplete.");
}

}  // namespace tracer::cli
