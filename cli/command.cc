#include "cli/command.h"

#include <fcntl.h>
#include <sys/wait.h>

#include <array>

#include "base/files.h"

namespace tracer::cli {

std::vector<char*> Pointers(const std::vector<std::string>& strings) {
  std::vector<char*> pointers;
  pointers.reserve(strings.size() + 1);
  for (const std::string& text : strings) pointers.push_back(const_cast<char*>(text.c_str()));
  pointers.push_back(nullptr);
  return pointers;
}

Command::Command() {
  sigemptyset(&passed_on_);
  for (const int number :
       {SIGHUP, SIGINT, SIGQUIT, SIGTERM, SIGUSR1, SIGUSR2, SIGALRM, SIGXCPU, SIGCHLD}) {
    sigaddset(&passed_on_, number);
  }
  for (int number = SIGRTMIN; number <= SIGRTMAX; ++number) sigaddset(&passed_on_, number);
  pthread_sigmask(SIG_BLOCK, &passed_on_, &original_mask_);
  // If it were ignored, as a parent may leave it, there would be no status to wait for.
  const struct sigaction by_default {};
  sigaction(SIGCHLD, &by_default, &original_child_action_);
}

absl::Status Command::Start(const std::vector<std::string>& words) {
  const std::vector<char*> arguments = Pointers(words);
  std::array<int, 2> ends{};
  if (pipe2(ends.data(), O_CLOEXEC) != 0) return ErrnoError("cannot run ", words[0]);
  const Fd failure(ends[0]);
  Fd report(ends[1]);
  pid_ = fork();
  if (pid_ < 0) return ErrnoError("cannot run ", words[0]);
  if (pid_ == 0) {
    sigaction(SIGCHLD, &original_child_action_, nullptr);
    RestoreSignals();
    execvp(arguments[0], arguments.data());
    std::ignore = write(report.get(), &errno, sizeof(errno));
    _exit(1);
  }
  report = Fd();
  int error = 0;
  if (read(failure.get(), &error, sizeof(error)) <= 0) return absl::OkStatus();
  waitpid(pid_, nullptr, 0);
  return absl::ErrnoToStatus(error, absl::StrCat("cannot run ", words[0]));
}

int Command::Wait() {
  int status = 0;
  while (waitpid(pid_, &status, WNOHANG) == 0) {
    siginfo_t signal{};
    if (sigwaitinfo(&passed_on_, &signal) < 0 || signal.si_signo == SIGCHLD) continue;
    // A terminal signals the whole process group, so the command has that one already.
    const bool from_terminal =
        signal.si_code == SI_KERNEL && signal.si_signo != SIGHUP && getpgid(pid_) == getpgrp();
    if (!from_terminal) kill(pid_, signal.si_signo);
  }
  was_interrupted_ = WIFSIGNALED(status) && WTERMSIG(status) == SIGINT;
  return WIFSIGNALED(status) ? 128 + WTERMSIG(status) : WEXITSTATUS(status);
}

void Command::RestoreSignals() {
  const timespec at_once{};
  // Those that are waiting were meant for the command.
  while (pid_ != 0 && sigtimedwait(&passed_on_, nullptr, &at_once) > 0) {
  }
  pthread_sigmask(SIG_SETMASK, &original_mask_, nullptr);
}

}  // namespace tracer::cli
