#include "daemon/session/log.h"

#include <sys/stat.h>
#include <unistd.h>

#include <cstdio>

#include "absl/strings/str_cat.h"
#include "base/text.h"

namespace tracer::daemon {
namespace {

bool WritesToJournal() {
  const char* journal = getenv("JOURNAL_STREAM");
  struct stat stream {};
  return journal != nullptr && fstat(STDERR_FILENO, &stream) == 0 &&
         journal == absl::StrCat(stream.st_dev, ":", stream.st_ino);
}

}  // namespace

void Log(int priority, const std::string& text) {
  if (priority > least_logged_priority) return;
  const std::string prefix = WritesToJournal() ? absl::StrCat("<", priority, ">") : "tracerd: ";
  fputs(absl::StrCat(prefix, Printable(text), "\n").c_str(), stderr);
}

}  // namespace tracer::daemon
