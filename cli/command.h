// Runs the traced command as if tracectl were not there.
#ifndef CLI_COMMAND_H_
#define CLI_COMMAND_H_

#include <csignal>
#include <string>
#include <vector>

#include "base/status.h"

namespace tracer::cli {

// For exec: borrows the strings, and ends in null.
std::vector<char*> Pointers(const std::vector<std::string>& strings);

// Make it before any thread is started and before signal dispositions change. It holds back the
// signals that would end this process until Wait(), which passes them on.
class Command {
 public:
  Command();

  // In this process's environment. NotFound if there is no such program.
  absl::Status Start(const std::vector<std::string>& words);

  // Returns the exit status, or 128 + the signal that ended it.
  int Wait();
  // Whether that was SIGINT.
  bool was_interrupted() const { return was_interrupted_; }

  // Lets signals end this process again.
  void RestoreSignals();

 private:
  sigset_t passed_on_{};
  sigset_t original_mask_{};
  struct sigaction original_child_action_ {};
  pid_t pid_ = 0;
  bool was_interrupted_ = false;
};

}  // namespace tracer::cli

#endif  // CLI_COMMAND_H_
