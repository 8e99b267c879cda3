// Pairs the halves of spans that may end on another thread.
#ifndef DAEMON_CORRELATE_ASYNC_SPANS_H_
#define DAEMON_CORRELATE_ASYNC_SPANS_H_

#include <vector>

#include "client/abi/records.h"
#include "daemon/correlate/draft.h"

namespace tracer::daemon {

// Lasts for one block. Not thread-safe.
class AsyncSpans {
 public:
  struct State {
    struct Key {
      uint64_t id;
      uint64_t lost_ends;

      void Fields(auto& io) { io(storage::Id(id), lost_ends); }
    };
    std::vector<Key> keys;  // of the block's `open.spans`

    void Fields(auto& io) { io(keys); }
  };

  explicit AsyncSpans(Draft& draft) : draft_(draft) {}

  void Restore(const storage::Block& previous, const State& state, Carrier& carrier);

  // In any order. The half's time is `span.begin_ns`.
  void Add(bool is_end, abi::AsyncPayload key, storage::FreeSpan&& span);

  // Adds the finished spans to the draft, and the newest `most_open` of the rest to its `open`.
  State Finish(size_t most_open);

 private:
  struct Half {
    bool is_end;
    bool is_new;  // not from an earlier block
    abi::AsyncPayload key;
    storage::FreeSpan span;
  };

  void Abandon(Half& begin, int64_t now_ns);

  Draft& draft_;
  std::vector<Half> halves_;
};

}  // namespace tracer::daemon

#endif  // DAEMON_CORRELATE_ASYNC_SPANS_H_
