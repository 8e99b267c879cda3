// One process's ring, and the streams that it feeds.
#ifndef DAEMON_SESSION_PRODUCER_H_
#define DAEMON_SESSION_PRODUCER_H_

#include <list>
#include <memory>
#include <span>
#include <string>

#include "daemon/ingest/ring_reader.h"
#include "daemon/session/stream.h"

namespace tracer::daemon {

// What `status` shows of a process.
struct ClientStatus {
  storage::Process process;
  bool exited;
  bool recording;
  uint64_t ring_bytes;
  uint64_t dropped;
  uint64_t ring_bytes_needed;
  std::string problem;

  bool connected() const { return !exited && ring_bytes != 0; }
  bool in_trouble() const { return dropped != 0 || !problem.empty() || !process.notice.empty(); }
};

// A chunk is freed only when every stream has stored it or counted it as lost. Not thread-safe.
class Producer {
 public:
  // `process` has the kernel's pid and uid. Tells the client that daemon `instance` holds the ring.
  Producer(std::unique_ptr<Ring> ring, storage::Process process, const HostClock& clock,
           uint64_t instance);
  ~Producer();

  // Why Join() is called, which decides where a new stream starts.
  enum class Since { kSessionStarted, kRingArrived, kLabelsChanged };

  // Starts a stream for each of `sessions` that selects the process and has none, and sets the
  // gates.
  void Join(std::span<Session* const> sessions, Since since);
  void Leave(Session& session);
  // Ends every stream. The ring is never read again.
  void LeaveAll(bool died);
  bool Feeds(const Session& session) const;

  bool LabelsChanged() { return ring_->ReadLabels(status_.process); }

  // Reads a little, and flushes if a block is full. A malformed ring is set aside.
  RingReader::Pass Drain(size_t most_block_words, LongRecord& scratch);

  // Stores all that has been read.
  void Flush();
  // Whether that was last done about a second ago, or a segment has been rotated since.
  bool FlushIsDue() const;

  uint64_t read_until_tick() const { return read_until_tick_; }
  const Ring& ring() const { return *ring_; }
  const ClientStatus& status() const { return status_; }

 private:
  void SetGates();
  void SetAside(const absl::Status& reason);
  Stream::Report ReadDrops();

  std::unique_ptr<Ring> ring_;
  const HostClock& clock_;
  RingReader reader_;
  std::list<Stream> streams_;
  ClientStatus status_;
  bool closed_ = false;

  int64_t flushed_ns_ = 0;
  uint64_t read_until_tick_ = 0;
  std::vector<uint64_t> drops_;
  uint64_t drops_read_tick_ = 0;
  uint64_t drops_in_burst_ = 0;
  uint64_t words_per_record_ = 1;  // lately
};

}  // namespace tracer::daemon

#endif  // DAEMON_SESSION_PRODUCER_H_
