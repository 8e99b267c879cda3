// Programs that record themselves. Each capture is a nameless session that one ring feeds, and
// that lasts as long as its connection.
#ifndef DAEMON_CAPTURE_CAPTURES_H_
#define DAEMON_CAPTURE_CAPTURES_H_

#include <deque>
#include <future>
#include <map>

#include "daemon/session/producers.h"

namespace tracer::daemon {

// Lives on the loop's thread.
class Captures final : public Listener::Requests {
 public:
  // Removes what an earlier daemon left.
  Captures(const std::string& data_dir, SessionContext& context, Producers& producers,
           uint64_t bytes_per_user);
  ~Captures() override;

  // Answers the requests that have come. Call it outside the listener's handlers.
  void Serve();

 private:
  struct Capture {
    ucred peer;
    Fd socket;
    std::deque<abi::CaptureRequest> requests;
    bool closed;
    std::unique_ptr<Session> session;
    storage::Window window;
    std::future<void> writing;  // borrows the socket
  };

  void OnRequest(Listener::ConnectionId connection, const ucred& peer, int socket,
                 const abi::CaptureRequest& request) override;
  void OnClosed(Listener::ConnectionId connection) override;

  absl::Status Start(Capture& capture, const abi::CaptureRequest& request);
  absl::Status Stop(Capture& capture, const abi::CaptureRequest& request);
  absl::Status StartWriting(Capture& capture, const abi::CaptureRequest& request);
  void Discard(Capture& capture);

  std::string directory_;
  SessionContext& context_;
  Producers& producers_;
  uint64_t bytes_per_user_;
  std::map<Listener::ConnectionId, Capture> captures_;
  uint64_t started_ = 0;
};

}  // namespace tracer::daemon

#endif  // DAEMON_CAPTURE_CAPTURES_H_
