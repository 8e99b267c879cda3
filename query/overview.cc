#include "query/overview.h"

#include "absl/container/flat_hash_map.h"
#include "query/stretches.h"

namespace tracer::query {
namespace {

constexpr size_t kMostThreads = 4096;

}  // namespace

absl::StatusOr<Overview> TakeOverview(Reading& reading, storage::Window window) {
  std::array<int64_t, Overview::kMoments + 1> moments{};
  for (size_t i = 0; i < Overview::kMoments; ++i)
    moments[i] = window.from_ns + static_cast<int64_t>(__int128{window.to_ns - window.from_ns} *
                                                       (2 * i + 1) / (2 * Overview::kMoments));
  moments.back() = INT64_MAX;

  Overview overview;
  std::mutex mutex;
  std::map<std::tuple<int32_t, uint64_t, int32_t>, Overview::Thread> threads;
  absl::flat_hash_map<std::string, uint32_t> numbers;
  const auto note = [&](const Cursor& cursor, const storage::Thread& thread, Stack stack,
                        size_t moment) {
    const storage::Block::Head& head = cursor.block.head;
    const std::lock_guard lock(mutex);
    if (head.process.rank >= 0) overview.ranks.insert(head.process.rank);
    const std::tuple key(head.process.pid, cursor.ref->summary.stream, thread.tid);
    if (threads.size() == kMostThreads && !threads.contains(key)) return;
    Overview::Thread& lane = threads[key];
    lane.label =
        absl::StrCat(head.process.rank < 0 ? "" : absl::StrCat("rank ", head.process.rank, " "),
                     thread.name, " ", thread.tid);
    size_t level = 0;
    for (const storage::StackedSpan& span : stack) {
      if (cursor.selected[span.name] == 0 || level == Overview::kLevels) continue;
      const auto [entry, is_new] =
          numbers.try_emplace(head.names[span.name].name, overview.names.size());
      if (is_new) overview.names.push_back(entry->first);
      lane.names[level++][moment] = entry->second;
    }
  };
  Reading part = reading.Part(window, [&](const storage::BlockRef& ref) {
    return ref.is_last ||
           *std::ranges::lower_bound(moments, ref.summary.reach_ns) <= ref.summary.last_ns;
  });
  RETURN_IF_ERROR(part.ForEachBlock([&](size_t /*worker*/, Cursor& cursor) {
    const storage::Thread* current = nullptr;
    const int64_t* next = nullptr;
    const auto enter = [&](const storage::Thread& thread) {
      current = &thread;
      next = std::ranges::lower_bound(moments, thread.last_ns);
    };
    ForEachStretch(part, cursor, /*to_the_end=*/true, enter,
                   [&](Stack stack, int64_t from_ns, int64_t to_ns) {
                     for (; *next < to_ns; ++next) {
                       if (*next >= from_ns) note(cursor, *current, stack, next - moments.data());
                     }
                   });
  }));
  for (auto& [key, thread] : threads) overview.threads.push_back(std::move(thread));
  std::ranges::stable_sort(overview.threads, {}, [](const Overview::Thread& thread) {
    return std::ranges::count(thread.names[0], 0);
  });
  return overview;
}

}  // namespace tracer::query
