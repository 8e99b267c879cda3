#include "daemon/correlate/async_spans.h"

#include <algorithm>

namespace tracer::daemon {

using storage::FreeSpan;

void AsyncSpans::Restore(const storage::Block& previous, const State& state, Carrier& carrier) {
  for (size_t i = 0; i < state.keys.size() && i < previous.open.spans.size(); ++i) {
    halves_.push_back(
        {false, false, {state.keys[i].id, state.keys[i].lost_ends}, previous.open.spans[i]});
    halves_.back().span.name = carrier.Name(halves_.back().span.name);
  }
}

void AsyncSpans::Add(bool is_end, abi::AsyncPayload key, FreeSpan&& span) {
  span.end_ns = span.recorded_ns = span.begin_ns;
  halves_.push_back({is_end, true, key, std::move(span)});
}

void AsyncSpans::Abandon(Half& begin, int64_t now_ns) {
  begin.span.kind = FreeSpan::kAbandoned;
  begin.span.recorded_ns = now_ns;
  draft_.block.rows.spans.push_back(std::move(begin.span));
}

AsyncSpans::State AsyncSpans::Finish(size_t most_open) {
  storage::Block::Rows& rows = draft_.block.rows;
  const auto time_of = [](const Half& half) { return half.span.begin_ns; };
  if (!std::ranges::is_sorted(halves_, {}, time_of)) std::ranges::stable_sort(halves_, {}, time_of);
  rows.spans.reserve(rows.spans.size() + halves_.size() / 2);
  absl::flat_hash_map<std::pair<uint32_t, uint64_t>, Half*> open;
  int64_t now_ns = 0;
  for (Half& half : halves_) {
    FreeSpan& span = half.span;
    now_ns = span.begin_ns;
    const std::pair key(draft_.CategoryOf(span.name), half.key.id);
    const auto found = open.extract(key);
    Half* const begin = found ? found.mapped() : nullptr;
    // After a lost end, the id may have been used again by a begin that was lost too.
    if (half.is_end && begin != nullptr && begin->key.lost_ends == half.key.lost_ends) {
      begin->span.end_ns = begin->span.recorded_ns = now_ns;
      begin->span.args += span.args;
      rows.spans.push_back(std::move(begin->span));
      continue;
    }
    if (begin != nullptr) Abandon(*begin, now_ns);
    if (half.is_end) {
      span.kind = FreeSpan::kLoneEnd;
      rows.spans.push_back(std::move(span));
      continue;
    }
    if (half.is_new)
      rows.notes.push_back({storage::Note::kAsyncBegin, span.name, now_ns, half.key.id});
    open[key] = &half;
  }

  std::vector<Half*> remaining;
  remaining.reserve(open.size());
  for (const auto& [key, begin] : open) remaining.push_back(begin);
  std::ranges::sort(remaining);
  State state;
  for (size_t i = 0; i < remaining.size(); ++i) {
    if (remaining.size() - i > most_open) {
      Abandon(*remaining[i], now_ns);
      continue;
    }
    state.keys.push_back({remaining[i]->key.id, remaining[i]->key.lost_ends});
    draft_.block.open.spans.push_back(std::move(remaining[i]->span));
  }
  return state;
}

}  // namespace tracer::daemon
