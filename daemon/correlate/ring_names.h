// Translates a ring's name ids into a draft's names, and applies a session's categories.
#ifndef DAEMON_CORRELATE_RING_NAMES_H_
#define DAEMON_CORRELATE_RING_NAMES_H_

#include <span>
#include <string_view>
#include <vector>

#include "daemon/correlate/draft.h"
#include "daemon/ingest/ring.h"
#include "storage/selection.h"

namespace tracer::daemon {

// Borrows its arguments. Not thread-safe.
class RingNames {
 public:
  struct Entry {
    // Anything from kUnselected up is not a name.
    static constexpr uint32_t kUnselected = ~0U - 2;
    static constexpr uint32_t kInvalid = ~0U - 1;
    static constexpr uint32_t kUnknown = ~0U;
    static constexpr uint32_t kNoCategory = ~0U;

    uint32_t name = kUnknown;
    uint32_t category = kNoCategory;
  };

  RingNames(const Ring& ring, const storage::Selection& selection, Draft& draft)
      : ring_(ring), selection_(selection), draft_(draft) {}

  // By id: those looked up so far. Valid until the next Find().
  std::span<const Entry> known() const { return entries_; }

  Entry Find(uint32_t id) {
    if (id < entries_.size() && entries_[id].name != Entry::kUnknown) return entries_[id];
    return Learn(id);
  }

  // `text`, in the category of `entry`.
  Entry Inline(Entry entry, std::string_view text) {
    return {draft_.Name(entry.category, text), entry.category};
  }

 private:
  Entry Learn(uint32_t id) {
    const std::optional<storage::Name> name = ring_.Name(id);
    if (!name) return {Entry::kInvalid};
    if (id >= entries_.size()) entries_.resize(id + 1);
    if (!selection_.Takes(name->category)) return entries_[id] = {Entry::kUnselected};
    const uint32_t index = draft_.Name(*name);
    return entries_[id] = {index, draft_.CategoryOf(index)};
  }

  const Ring& ring_;
  const storage::Selection& selection_;
  Draft& draft_;
  std::vector<Entry> entries_;
};

}  // namespace tracer::daemon

#endif  // DAEMON_CORRELATE_RING_NAMES_H_
