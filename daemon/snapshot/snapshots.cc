#include "daemon/snapshot/snapshots.h"

#include <algorithm>
#include <filesystem>

#include "absl/cleanup/cleanup.h"
#include "base/text.h"

namespace tracer::daemon {
namespace {

constexpr size_t kMostSnapshots = 4096;
constexpr size_t kMostOfRuleAndUser = 256;
// For the frames around the blocks, and for blocks that grow when they are cut.
constexpr uint64_t kSpareBytes = 8 << 10;

absl::Status OverBudget() {
  return absl::ResourceExhaustedError(
      "the rule's budget is used up. Delete some of its snapshots, or give it more.");
}

// The earliest start that leaves a window of about `room` bytes.
int64_t EarliestStart(const storage::Source& source, storage::Window window, uint64_t room) {
  std::vector<const storage::BlockRef*> blocks;
  for (const storage::BlockRef& block : source.blocks()) {
    if (window.Overlaps(block.summary.reach_ns, block.summary.last_ns)) blocks.push_back(&block);
  }
  std::ranges::sort(blocks, std::greater(),
                    [](const storage::BlockRef* block) { return block->summary.last_ns; });
  uint64_t bytes = kSpareBytes;
  for (const storage::BlockRef* block : blocks) {
    bytes += block->entry.header.frame_size() + sizeof(storage::IndexEntry);
    if (bytes > room) return block->summary.last_ns + 1;
  }
  return window.from_ns;
}

}  // namespace

absl::StatusOr<Snapshots::Entry> Snapshots::Read(const std::string& name) const {
  ASSIGN_OR_RETURN(const storage::Source source, storage::Source::Open({PathOf(name)}));
  const storage::SessionInfo& info = source.info();
  return Entry{name,
               info.snapshot,
               info.start_wall_ns,
               {info.window.Clip(0), info.window.Clip(info.end_ns)},
               source.bytes()};
}

std::vector<std::string> Snapshots::Recover() {
  std::vector<std::string> problems;
  std::error_code none_yet;
  for (const auto& file : std::filesystem::directory_iterator(directory_, none_yet)) {
    if (file.path().extension() != ".trace") continue;
    const std::string name = *names_.insert(file.path().stem()).first;
    if (absl::StatusOr<Entry> entry = Read(name); entry.ok()) {
      entries_[name] = *std::move(entry);
    } else {
      problems.push_back(absl::StrCat("snapshot ", name, ": ", entry.status().message()));
    }
  }
  return problems;
}

absl::Status Snapshots::Reserve(std::string& name, const std::string& session) {
  const std::lock_guard lock(mutex_);
  if (names_.size() >= kMostSnapshots)
    return absl::ResourceExhaustedError("there are 4,096 snapshots, the limit. Delete some.");
  if (name.empty()) {
    const std::string stem = session.substr(0, 48) + ".snap";
    uint64_t last = 0;
    for (const std::string& other : names_) {
      if (other.starts_with(stem))
        last = std::max<uint64_t>(
            last, strtoul(other.c_str() + stem.size(), nullptr, 10) % 1'000'000'000);
    }
    name = absl::StrCat(stem, last + 1);
  }
  if (names_.insert(name).second) return absl::OkStatus();
  return absl::AlreadyExistsError(absl::StrCat("there is a snapshot \"", name, "\" already."));
}

absl::StatusOr<Snapshots::Entry> Snapshots::Write(Order order, uint64_t room) {
  std::string& name = order.name;
  RETURN_IF_ERROR(Reserve(name, order.info.snapshot.session));
  absl::Cleanup give_name_back = [&] {
    const std::lock_guard lock(mutex_);
    names_.erase(name);
  };
  order.info.name = name;
  ASSIGN_OR_RETURN(const storage::Source source,
                   storage::Source::OfSession(std::move(order.info), std::move(order.files)));
  v1::SaveRequest request;
  v1::Scope& scope = *request.mutable_scope() = std::move(order.scope);
  if (room != UINT64_MAX) {
    const int64_t to_ns = scope.to().after_start_ns();
    scope.mutable_from()->set_after_start_ns(
        EarliestStart(source, {scope.from().after_start_ns(), to_ns}, room));
    if (scope.from().after_start_ns() > to_ns) return OverBudget();
  }
  RETURN_IF_ERROR(MakeDirectories(directory_, 0700));
  ASSIGN_OR_RETURN(NewFile file, NewFile::Create(PathOf(name), /*overwrite=*/false, 0600));
  const absl::Status saved = query::Save(source, request, [&](const v1::SaveResponse& response) {
    return file.size() + response.data().size() > room ? OverBudget()
                                                       : file.Append(response.data());
  });
  RETURN_IF_ERROR(room != UINT64_MAX && absl::IsFailedPrecondition(saved) ? OverBudget() : saved);
  RETURN_IF_ERROR(file.Commit());
  std::move(give_name_back).Cancel();
  ASSIGN_OR_RETURN(const Entry entry, Read(name));
  const std::lock_guard lock(mutex_);
  return entries_[name] = entry;
}

void Snapshots::TakeLater(Order order, uint64_t budget) {
  const storage::SnapshotOrigin origin = order.info.snapshot;
  const auto report = [this, session = origin.session,
                       cause = origin.cause](const absl::Status& status) {
    const std::lock_guard lock(mutex_);
    problems_[session] =
        status.ok() ? "" : absl::StrCat("no snapshot was taken of ", cause, ": ", status.message());
  };
  const bool queued = worker_.AddUnlessFull([this, order = std::move(order), origin, report,
                                             budget]() mutable {
    YieldToTheDrain();
    size_t count = 0;
    for (const Entry& entry : List()) {
      if (std::tie(entry.origin.session, entry.origin.rule, entry.origin.uid) !=
          std::tie(origin.session, origin.rule, origin.uid))
        continue;
      budget -= std::min(budget, entry.bytes);
      ++count;
    }
    report(count >= kMostOfRuleAndUser ? OverBudget() : Write(std::move(order), budget).status());
  });
  if (!queued) report(absl::ResourceExhaustedError("too many are waiting to be written."));
}

std::string Snapshots::ProblemOf(const std::string& session) const {
  const std::lock_guard lock(mutex_);
  const auto found = problems_.find(session);
  return found == problems_.end() ? "" : found->second;
}

std::vector<Snapshots::Entry> Snapshots::List() const {
  const std::lock_guard lock(mutex_);
  std::vector<Entry> list;
  list.reserve(entries_.size());
  for (const auto& [name, entry] : entries_) list.push_back(entry);
  std::ranges::sort(list, {}, [](const Entry& entry) { return entry.origin.wall_ns; });
  return list;
}

bool Snapshots::Has(const std::string& name) const {
  const std::lock_guard lock(mutex_);
  return names_.contains(name);
}

absl::StatusOr<Snapshots::Entry> Snapshots::Delete(const std::string& name) {
  std::unique_lock lock(mutex_);
  const auto entry = entries_.extract(name);
  lock.unlock();
  if (!entry)
    return absl::NotFoundError(
        absl::StrCat("there is no snapshot \"", Printable(name.substr(0, 128)), "\"."));
  const absl::Status status = unlink(PathOf(name).c_str()) == 0 || errno == ENOENT
                                  ? absl::OkStatus()
                                  : ErrnoError("cannot delete ", PathOf(name));
  lock.lock();
  if (!status.ok()) {
    entries_[name] = entry.mapped();
    return status;
  }
  names_.erase(name);
  return entry.mapped();
}

}  // namespace tracer::daemon
