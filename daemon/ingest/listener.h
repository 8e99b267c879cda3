// The socket on which clients hand over their rings.
#ifndef DAEMON_INGEST_LISTENER_H_
#define DAEMON_INGEST_LISTENER_H_

#include <sys/socket.h>

#include <map>
#include <optional>
#include <string>

#include "base/files.h"
#include "client/abi/capture.h"
#include "daemon/ingest/descriptor_store.h"
#include "daemon/ingest/event_loop.h"

namespace tracer::daemon {

// Binds a socket in `directory`, in place of any that a dead daemon left.
absl::StatusOr<Fd> Listen(const std::string& directory, const char* name, int type, mode_t mode);

struct Hello {
  ucred peer;  // from the kernel
  uint64_t ring_id;
  Fd ring;                   // none if the client thinks that we hold it already
  std::string problem;       // set if the connection was refused or the message makes no sense
  DescriptorStore::Key key;  // if the ring is kept. The receiver removes it
};

// Lives on the loop's thread.
class Listener {
 public:
  using ConnectionId = uint64_t;
  // A user's has a copy for each connection that is open or still being closed.
  using Token = std::shared_ptr<void>;

  class Receiver {
   public:
    virtual ~Receiver() = default;
    // At most once for a connection. False closes it, which makes the client try again.
    virtual bool OnHello(ConnectionId connection, Hello hello) = 0;
    virtual void OnNudge(ConnectionId connection) = 0;
    // The connection counts against its user for as long as `token` is kept.
    virtual void OnClosed(ConnectionId connection, Token token) = 0;
  };

  // For connections that start with a request in place of a hello.
  class Requests {
   public:
    virtual ~Requests() = default;
    virtual void OnRequest(ConnectionId connection, const ucred& peer, int socket,
                           const abi::CaptureRequest& request) = 0;
    virtual void OnClosed(ConnectionId connection) = 0;
  };

  Listener(EventLoop& loop, Fd socket, DescriptorStore& store, size_t most_per_user,
           Receiver& receiver, Requests& requests);

  // Takes over the connections in the store, and passes their rings on as hellos.
  void Restore();

  // When it returns, every hello that was sent before the call has been passed on.
  void CatchUp();

  // Passes on what the connection has sent, and whether it has closed.
  void Read(ConnectionId id);

 private:
  struct Connection {
    Token token;
    ucred peer{};
    DescriptorStore::Key key = 0;  // until it goes with a ring
    bool greeted = false;
    bool makes_requests = false;
    std::optional<EventLoop::Watch> watch;
  };

  void Accept(size_t most);
  // Returns 0 if it was refused.
  ConnectionId Admit(Fd socket, DescriptorStore::Key key);
  void Close(ConnectionId id, std::vector<Fd> received);

  EventLoop& loop_;
  DescriptorStore& store_;
  size_t most_per_user_;
  Receiver& receiver_;
  Requests& requests_;
  EventLoop::Watch socket_;
  std::map<ConnectionId, Connection> connections_;
  std::map<uid_t, Token> tokens_;
  ConnectionId last_id_ = 0;
};

}  // namespace tracer::daemon

#endif  // DAEMON_INGEST_LISTENER_H_
