#include "query/ordered_scan.h"

#include <algorithm>
#include <future>
#include <memory>

#include "query/late_launches.h"

namespace tracer::query {
namespace {

using storage::BlockDecoder;
using storage::BlockRef;

// A span is stored where it ends, so a block is loaded up to three times: for what it leaves
// open, for what began before its first record, and for the rest.
struct Visit {
  int64_t from_ns;  // none of its events starts earlier
  const BlockRef* ref;
  unsigned parts;
  storage::Window starts;
};

std::vector<Visit> Plan(const Reading& reading) {
  std::vector<Visit> visits;
  for (const BlockRef& ref : reading.source().blocks()) {
    if (reading.LeavesOpen(ref))
      visits.push_back({-storage::kMaxTimeNs, &ref, BlockDecoder::kOpen});
    if (!reading.Reaches(ref)) continue;
    constexpr unsigned kRecords = BlockDecoder::kColumns | BlockDecoder::kRows;
    const storage::BlockSummary& block = ref.summary;
    // When it reaches back no further than it is long, holding it whole costs less than a reload.
    if (block.first_ns - block.reach_ns <= block.last_ns - block.first_ns) {
      visits.push_back({block.reach_ns, &ref, kRecords});
      continue;
    }
    visits.push_back({block.reach_ns, &ref, kRecords, {.to_ns = block.first_ns - 1}});
    if (block.first_ns <= reading.window().to_ns) {
      visits.push_back({block.first_ns, &ref, kRecords, {.from_ns = block.first_ns}});
    }
  }
  std::ranges::stable_sort(visits, {}, &Visit::from_ns);
  return visits;
}

struct Batch {
  Origin origin;
  std::vector<Event> events;
  std::vector<uint32_t> sorted;
  size_t next = 0;

  const Event& front() const { return events[sorted[next]]; }
};

// Outer spans come before the inner ones that start with them.
auto SortKey(const Event& event) { return std::tuple(event.ts_ns, event.order, -event.dur_ns); }

void Sort(Batch& batch, size_t op_count) {
  // Threads' events are first laid out by the place of their begins, which nearly sorts them.
  std::vector<uint32_t>& sorted = batch.sorted;
  sorted.reserve(batch.events.size());
  const std::vector<Event>& events = batch.events;
  std::vector<uint32_t> by_order(op_count);
  for (uint32_t i = 0; i < events.size(); ++i) {
    const uint32_t order = events[i].order;
    if (order == 0 || order == ~0U) {
      sorted.push_back(i);
    } else {
      by_order[order - 1] = i + 1;
    }
  }
  const auto key = [&events](uint32_t index) { return SortKey(events[index]); };
  std::ranges::stable_sort(sorted, {}, key);
  const auto middle = std::ssize(sorted);
  // With no branch, since begins and ends alternate at random.
  size_t count = 0;
  for (const uint32_t entry : by_order) {
    by_order[count] = entry - 1;
    count += entry != 0 ? 1 : 0;
  }
  sorted.insert(sorted.end(), by_order.begin(), by_order.begin() + count);
  if (!std::ranges::is_sorted(sorted.begin() + middle, sorted.end(), {}, key)) {
    std::ranges::stable_sort(sorted.begin() + middle, sorted.end(), {}, key);
  }
  std::ranges::inplace_merge(sorted, sorted.begin() + middle, {}, key);
}

// Fills `batch` from the loaded block, which it takes.
void Fill(Reading& reading, Cursor& cursor, const Visit& visit, const EventFilter& wanted,
          Batch& batch) {
  // Events point into the block's strings, and a short one would move with it.
  cursor.block.columns.args.reserve(sizeof(std::string));
  batch.events.reserve(cursor.block.columns.symbols.size() / 2 +
                       cursor.block.rows.device_events.size());
  ForEachEvent(reading, cursor, [&](const Event& event) {
    if (visit.starts.Contains(event.ts_ns) && wanted(event)) batch.events.push_back(event);
  });
  Sort(batch, cursor.block.columns.symbols.size());
  batch.origin.block = std::move(cursor.block);
  cursor.block = {};
  cursor.block.columns.symbols.swap(batch.origin.block.columns.symbols);
  cursor.block.columns.deltas.swap(batch.origin.block.columns.deltas);
}

// Null if none of its events is wanted.
absl::StatusOr<std::unique_ptr<Batch>> Prepare(Reading& reading, Cursor& cursor, const Visit& visit,
                                               uint64_t serial, const LateLaunches& late_launches,
                                               const FilterMaker& make_filter) {
  ASSIGN_OR_RETURN(const bool loaded, reading.Load(*visit.ref, visit.parts, cursor));
  if (loaded) late_launches.Patch(cursor);
  const EventFilter wanted = loaded ? make_filter(cursor.block.head) : nullptr;
  if (!wanted) return nullptr;
  auto batch = std::make_unique<Batch>(Batch{{serial, visit.ref->summary.stream}});
  Fill(reading, cursor, visit, wanted, *batch);
  return batch->events.empty() ? nullptr : std::move(batch);
}

}  // namespace

absl::Status ScanInOrder(Reading& reading, const FilterMaker& make_filter,
                         absl::FunctionRef<absl::Status(const Origin&, const Event&)> visit,
                         unsigned parts) {
  LateLaunches late_launches;
  RETURN_IF_ERROR(late_launches.Load(reading));
  std::vector<Visit> plan = Plan(reading);
  for (Visit& planned : plan) planned.parts &= parts;
  Cursor cursor(reading.source());
  // A large block is prepared on another thread while the ones before it are visited.
  const auto prepare = [&](size_t index) {
    const bool is_large = (plan[index].parts & BlockDecoder::kColumns) != 0 &&
                          plan[index].ref->summary.records > 4096;
    return std::async(is_large ? std::launch::async : std::launch::deferred, [&, index] {
      return Prepare(reading, cursor, plan[index], index + 1, late_launches, make_filter);
    });
  };
  std::future<absl::StatusOr<std::unique_ptr<Batch>>> next;
  if (!plan.empty()) next = prepare(0);
  std::vector<std::unique_ptr<Batch>> heap;
  const auto comes_later = [](const std::unique_ptr<Batch>& a, const std::unique_ptr<Batch>& b) {
    return std::pair(a->front().ts_ns, a->origin.serial) >
           std::pair(b->front().ts_ns, b->origin.serial);
  };
  for (size_t done = 0; done < plan.size() || !heap.empty();) {
    if (done < plan.size() && (heap.empty() || plan[done].from_ns <= heap.front()->front().ts_ns)) {
      RETURN_IF_ERROR(reading.ReportProgress(++done, plan.size()));
      ASSIGN_OR_RETURN(std::unique_ptr<Batch> batch, next.get());
      if (done < plan.size()) next = prepare(done);
      if (batch == nullptr) continue;
      heap.push_back(std::move(batch));
      std::ranges::push_heap(heap, comes_later);
      continue;
    }
    std::ranges::pop_heap(heap, comes_later);
    Batch& batch = *heap.back();
    // Another core made the events.
    const Event& later =
        batch.events[batch.sorted[std::min(batch.next + 16, batch.sorted.size() - 1)]];
    __builtin_prefetch(&later);
    __builtin_prefetch(&later.device);
    const absl::Status status = visit(batch.origin, batch.front());
    if (!status.ok()) return absl::IsOutOfRange(status) ? absl::OkStatus() : status;
    if (++batch.next == batch.events.size()) {
      heap.pop_back();
    } else {
      std::ranges::push_heap(heap, comes_later);
    }
  }
  return absl::OkStatus();
}

}  // namespace tracer::query
