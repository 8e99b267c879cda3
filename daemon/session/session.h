// One session: its clock, its store, and the streams that a restart interrupted.
#ifndef DAEMON_SESSION_SESSION_H_
#define DAEMON_SESSION_SESSION_H_

#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "daemon/ingest/host_clock.h"
#include "daemon/session/checkpoint.h"
#include "daemon/session/rules.h"
#include "daemon/snapshot/snapshots.h"
#include "storage/block_codec.h"
#include "storage/session_store.h"

namespace tracer::daemon {

// What all sessions share. It outlives them.
struct SessionContext {
  const HostClock& clock;
  std::string host;
  std::string boot_id;
  bool missed_no_client = false;  // while no daemon ran
  Worker syncer;
  storage::BlockEncoder encoder;
};

// Not thread-safe.
class Session {
 public:
  // The new session is stopped.
  static absl::StatusOr<std::unique_ptr<Session>> Create(const std::string& directory,
                                                         const std::string& name,
                                                         SessionContext& context,
                                                         bool durable = true);

  // A session that was running runs again, with a gap if clients may have been missed.
  static absl::StatusOr<std::unique_ptr<Session>> Recover(const std::string& directory,
                                                          SessionContext& context);

  Session(storage::SessionStore store, SessionContext& context)
      : store_(std::move(store)), context_(context) {}

  // Records count from now. The caller then joins the producers to it.
  absl::Status Start(storage::Selection selection, storage::Limits limits,
                     std::vector<storage::Rule> rules);
  // The caller then ends its streams and seals the store.
  absl::Status Stop();

  // Applies the age limit and gives up on the streams of processes that are gone.
  void Poll();
  // Until the session's duration is over.
  int64_t RemainingNs() const;

  // A suspend may reset the counter. The caller ends the streams first, and joins them again.
  void RestartClock();

  const storage::SessionInfo& info() const { return store_.info(); }
  // With the time brought up to date, and gaps for the streams that have not come back.
  storage::SessionInfo CurrentInfo() const;
  storage::SessionStore& store() { return store_; }
  const std::string& problem() const { return problem_; }

  const storage::TimeBase& time() const { return timing_.time; }
  uint64_t first_tick() const { return timing_.first_tick; }
  int64_t NowNs() const { return time().ToNsClamped(context_.clock.Now()); }

  // How many of a ring's words to gather in a block.
  size_t BlockWords() const;

  // If the block cannot be stored, the ring's records up to `newest_tick` are counted as lost.
  void Write(const storage::Block& block, storage::BlockSummary summary, uint64_t ring_id,
             uint64_t newest_tick);
  // That tick, if the ring's latest block could not be stored.
  std::optional<uint64_t> WrittenOffUntil(uint32_t uid, uint64_t ring_id) const;
  void AddLoss(storage::Loss loss);

  // See RuleWatch.
  void ApplyRules(const storage::Block& block, storage::Window news);
  void NoteDeath(const storage::Block& block, int64_t last_record_ns);
  uint64_t snapshots_skipped() const { return watch_.skipped(); }

  // A snapshot is due when its window has passed, the session has stopped, or what is held for it
  // has outgrown its budget.
  bool SnapshotIsDue();
  // Hands those that are due to `snapshots`. The caller first stores what the rings hold.
  void OrderDueSnapshots(Snapshots& snapshots);

  const std::vector<Checkpoint>& interrupted() const { return interrupted_; }
  std::optional<Checkpoint> TakeInterrupted(const storage::Process& process, uint64_t ring_id);

 private:
  // With the RuleWatch, the manifest's `resume` part.
  struct Timing {
    struct WrittenOff {
      uint32_t uid;
      uint64_t ring_id;
      uint64_t until_tick;

      void Fields(auto& io) { io(uid, ring_id, storage::DeviceTick(until_tick)); }
    };

    std::string boot_id;
    abi::Clock clock;
    storage::TimeBase time;
    uint64_t first_tick;
    int64_t stop_ns;
    std::vector<WrittenOff> written_off;

    void Fields(auto& io) {
      io(boot_id, clock, time, first_tick, storage::Time(stop_ns), written_off);
    }
  };

  bool IsDue(const Firing& firing);
  void HoldWhatIsOwed();
  void KeepNewFirings(size_t owed_before);
  bool ClockStillHolds() const;
  absl::Status Save();
  void Continue(const std::vector<storage::SessionStore::Unfinished>& unfinished);
  storage::Loss RingLost(const Checkpoint& checkpoint) const;
  void GiveUp(const Checkpoint& checkpoint);

  storage::SessionStore store_;
  SessionContext& context_;
  Timing timing_{};
  RuleWatch watch_;
  std::vector<Checkpoint> interrupted_;
  std::string problem_;
  int64_t saved_ns_ = 0;
};

}  // namespace tracer::daemon

#endif  // DAEMON_SESSION_SESSION_H_
