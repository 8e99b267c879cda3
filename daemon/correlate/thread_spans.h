// Pairs one thread's begins and ends, and writes them as a block's operations.
#ifndef DAEMON_CORRELATE_THREAD_SPANS_H_
#define DAEMON_CORRELATE_THREAD_SPANS_H_

#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "daemon/correlate/draft.h"
#include "daemon/correlate/ring_names.h"
#include "daemon/ingest/slice.h"

namespace tracer::daemon {

// Spans whose begins were dropped. Their ends must not close anything else.
struct LostBegins {
  uint32_t above;  // this many open spans
  std::string category;
  int64_t count;

  void Fields(auto& io) { io(above, category, count); }
};

// Lasts for one block. Ticks that run backwards are held at the latest so far. Not thread-safe.
class ThreadSpans {
 public:
  // Names in `thread` are the draft's.
  ThreadSpans(Draft& draft, const storage::Thread& thread, uint64_t last_tick,
              std::span<const LostBegins> lost);

  int32_t tid() const { return tid_; }
  uint64_t last_tick() const { return last_tick_; }
  void SetName(std::string_view name) { name_ = name; }

  // Abandons what is open, since the lane has passed to another thread.
  void Become(int32_t tid);

  // The hot loop. Takes records from the front of `slice` for as long as they are short, of a
  // known name, no later than `latest_tick`, and need no decision.
  void TakeSimple(Slice& slice, std::span<const RingNames::Entry> names, uint64_t latest_tick);

  void Begin(RingNames::Entry name, uint64_t tick, std::string_view args);
  void End(RingNames::Entry name, uint64_t tick, std::string_view args);
  void Point(storage::Op op, uint32_t name, uint64_t tick, std::string_view args);

  // Dropped records took the category's depth down to `lowest` and left it at `final`.
  void Gap(const std::string& category, int64_t lowest, int64_t final);
  void AbandonAll();

  // The draft's path of the open spans.
  uint32_t Path();

  // Moves the operations into the draft, and returns what is still open.
  storage::Thread Finish(std::vector<LostBegins>& lost);

 private:
  struct Open {
    static constexpr uint32_t kLost = 1U << 31;
    // Within TakeSimple(), `path` may be this plus the index of the span's begin.
    static constexpr uint32_t kUntimed = 1U << 31;

    uint32_t
        category;  // with kLost: `begin_ns` counts lost begins, and `name` only has the category
    uint32_t name;
    uint32_t path;     // 0 until it is needed
    uint32_t args_at;  // in `args_`
    int64_t begin_ns;
  };

  // Turns the low halves of simple records into symbols. Returns how many were simple.
  size_t Pair(std::span<uint32_t> records, std::span<const RingNames::Entry> names,
              uint32_t first_index);
  storage::Thread Snapshot() const;
  void StartRun(uint64_t tick);
  void Append(storage::Op op, uint32_t operand, uint64_t tick, std::string_view args);
  void Push(const Open& span);
  void MakeRoom();
  // Ends the span at `index`, or forgets the lost begins there.
  void Close(size_t index, storage::Op op, uint64_t tick, std::string_view args);
  // Returns `depth_` if there is none.
  size_t Newest(uint32_t category) const;

  Draft& draft_;
  int32_t tid_;
  std::string name_;
  uint64_t last_tick_;
  std::vector<Open> stack_;
  size_t depth_ = 0;

  std::vector<storage::Run> runs_;
  bool in_run_ = false;
  storage::Column symbols_;
  storage::Column deltas_;
  // An empty entry, the entries of spans from earlier blocks, and then the column.
  std::string args_{'\0'};
  size_t column_at_;
};

}  // namespace tracer::daemon

#endif  // DAEMON_CORRELATE_THREAD_SPANS_H_
