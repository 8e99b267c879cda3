// Ties device events to the host calls that launched them, whichever comes first.
#ifndef DAEMON_CORRELATE_LAUNCHES_H_
#define DAEMON_CORRELATE_LAUNCHES_H_

#include <vector>

#include "daemon/correlate/draft.h"

namespace tracer::daemon {

// Lasts for one block. Not thread-safe.
class Launches {
 public:
  struct State {
    // A device event whose launch has not come.
    struct Orphan {
      uint32_t name;  // its category is the runtime
      uint64_t id;
      int64_t start_ns;

      void Fields(auto& io) { io(name, storage::Id(id), storage::Time(start_ns)); }
    };
    std::vector<storage::Launch> completed;  // the latest, since more events may follow
    std::vector<Orphan> orphans;

    void Fields(auto& io) { io(completed, orphans); }
  };

  explicit Launches(Draft& draft) : draft_(draft) {}

  void Restore(const storage::Block& previous, const State& state, Carrier& carrier);

  void Add(uint32_t runtime, storage::Launch launch) {
    entries_.push_back({std::move(launch), runtime});
  }
  void Cancel(uint32_t runtime, uint64_t id) { cancelled_.emplace_back(runtime, id); }

  void Depend(uint32_t runtime, uint64_t id, uint64_t waits_for) {
    dependencies_.push_back({{runtime, id}, waits_for});
  }

  // Gives the draft's device events their launches, and links those of earlier blocks.
  void Match();

  // Call once the draft's devices are mapped. Puts the newest `most_open` launches that have not
  // completed in the draft's `open`.
  State Finish(size_t most_open);

 private:
  using Key = std::pair<uint32_t, uint64_t>;  // the runtime's category, and the id

  struct Entry {
    storage::Launch launch;
    uint32_t runtime;
    bool cancelled = false;
    uint64_t completed_as = 0;  // rises with each completion; 0 before the first

    Key key() const { return {runtime, launch.id}; }
  };

  // Requires entries in order of their keys, with none twice.
  Entry* Find(const Key& key);

  Draft& draft_;
  std::vector<Entry> entries_;
  std::vector<Key> cancelled_;
  std::vector<std::pair<Key, uint64_t>> dependencies_;
  std::vector<State::Orphan> orphans_;
  uint64_t completions_ = 0;
  size_t after_last_found_ = 0;
};

}  // namespace tracer::daemon

#endif  // DAEMON_CORRELATE_LAUNCHES_H_
