#include "daemon/session/policy.h"

#include <fcntl.h>
#include <sys/stat.h>

#include <algorithm>
#include <set>

#include "client/abi/socket.h"

namespace tracer::daemon {

abi::Policy PolicyFor(std::span<Session* const> sessions) {
  abi::Policy policy{};
  std::set<std::string> named;
  for (const Session* session : sessions) {
    const storage::Selection& selection = session->info().selection;
    if (selection.categories.empty()) policy.on_by_default = 1;
    named.insert(selection.categories.begin(), selection.categories.end());
    named.insert(selection.excluded_categories.begin(), selection.excluded_categories.end());
  }
  for (const std::string& category : named) {
    const bool on = std::ranges::any_of(sessions, [&category](const Session* session) {
      return session->info().selection.Takes(category);
    });
    if (on == (policy.on_by_default != 0)) continue;
    if (policy.exception_count == abi::Policy::kMaxExceptions) return {.on_by_default = 1};
    policy.exceptions[policy.exception_count++] = abi::HashCategory(category);
  }
  return policy;
}

absl::Status PublishNotice(const std::string& runtime_dir, const abi::Notice& notice) {
  const std::string path = absl::StrCat(runtime_dir, "/", abi::kNoticeFile);
  const std::string next = path + ".next";
  ASSIGN_OR_RETURN(const Fd fd, OpenFile(next, O_WRONLY | O_CREAT | O_NOFOLLOW));
  RETURN_IF_ERROR(
      WriteAt(fd.get(), {reinterpret_cast<const char*>(&notice), sizeof(notice)}, 0, next));
  if (fchmod(fd.get(), 0644) != 0 || rename(next.c_str(), path.c_str()) != 0) {
    return ErrnoError("cannot write ", path);
  }
  return absl::OkStatus();
}

}  // namespace tracer::daemon
