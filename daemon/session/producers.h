// Admits rings, drains them in turn, and lets go of them when their processes end.
#ifndef DAEMON_SESSION_PRODUCERS_H_
#define DAEMON_SESSION_PRODUCERS_H_

#include <deque>
#include <list>
#include <map>
#include <optional>
#include <vector>

#include "daemon/ingest/exec_probe.h"
#include "daemon/ingest/listener.h"
#include "daemon/session/producer.h"

namespace tracer::daemon {

struct UserLimits {
  size_t processes = 4096;
  uint64_t ring_bytes = uint64_t{128} << 30;  // of address space
  uint64_t capture_bytes = uint64_t{16} << 30;
};

// Lives on the loop's thread.
class Producers final : Listener::Receiver {
 public:
  Producers(EventLoop& loop, DescriptorStore& store, const HostClock& clock, uint64_t instance,
            UserLimits limits)
      : loop_(loop), store_(store), clock_(clock), instance_(instance), limits_(limits) {}

  // Takes back the rings in the store, and those of the sessions' interrupted streams where the
  // kernel lets us reach them. Then accepts clients on `socket`.
  void Listen(Fd socket, Listener::Requests& requests);

  // Rings feed the sessions that have joined, until those leave.
  void Join(Session& session);
  // For a capture, which only that process's ring feeds.
  absl::Status JoinOne(Session& session, const ucred& peer, uint64_t ring_id);
  void Leave(Session& session);
  const std::vector<Session*>& sessions() const { return sessions_; }

  // Gives one turn to each ring that has asked for it. Returns whether any wants another.
  bool DrainBusy();
  // Looks at each ring that has had records lately, or is due a flush.
  void Poll();
  // When it returns, all that was emitted before the call is stored; with `only`, by the rings
  // that feed that session.
  void Sync(const Session* only = nullptr);

  size_t CountFeeding(const Session& session) const;
  std::vector<ClientStatus> Statuses() const;
  // The age of the oldest moment that a recording ring has been read up to.
  int64_t LagNs() const;

 private:
  struct Client {
    std::optional<Producer> producer;
    Listener::ConnectionId connection = 0;
    DescriptorStore::Key key = 0;
    std::optional<EventLoop::Watch> exit_watch;
    std::shared_ptr<const std::atomic<Fate>> fate;  // while its socket is closed
    bool replaced = false;                          // by another ring of the same process
    bool busy = false;
    bool quiet = false;
    bool ended = false;
    bool caught_up = false;
    uint64_t words_left = 0;  // before a ring that is catching up is taken to be lying
  };
  struct Usage {
    size_t rings;
    uint64_t bytes;
  };

  bool OnHello(Listener::ConnectionId connection, Hello hello) override;
  void OnNudge(Listener::ConnectionId connection) override;
  void OnClosed(Listener::ConnectionId connection, Listener::Token token) override;

  absl::Status Greet(Listener::ConnectionId connection, const Hello& hello);
  absl::StatusOr<Client*> Admit(std::unique_ptr<Ring> ring, const storage::Process& process);
  void Refuse(const ucred& peer, const absl::Status& status);
  void MarkEnded(Client& client);
  // Returns whether the ring has been read up to `tick`.
  bool Turn(Client& client, uint64_t tick);
  void RetireEnded();
  void Remember(ClientStatus status);

  EventLoop& loop_;
  DescriptorStore& store_;
  const HostClock& clock_;
  uint64_t instance_;
  UserLimits limits_;
  std::vector<Session*> sessions_;
  std::list<Client> clients_;
  std::multimap<pid_t, Client*> by_pid_;
  std::map<Listener::ConnectionId, Client*> by_connection_;
  std::map<uid_t, Usage> usage_;
  std::vector<Client*> busy_;
  bool any_ended_ = false;
  std::deque<ClientStatus> troubled_;     // refused, or gone
  std::map<pid_t, std::string> refused_;  // why, for those that live and may try again
  LongRecord scratch_;
  std::optional<Listener> listener_;
};

}  // namespace tracer::daemon

#endif  // DAEMON_SESSION_PRODUCERS_H_
