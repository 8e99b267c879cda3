#include "daemon/ingest/listener.h"

#include <fcntl.h>
#include <sys/stat.h>

#include <vector>

#include "client/abi/ring.h"
#include "client/abi/socket.h"

namespace tracer::daemon {
namespace {

constexpr int kBacklog = 4096;
// So that no client keeps the loop from the rings.
constexpr size_t kAcceptsPerTurn = 32;
constexpr size_t kMessagesPerTurn = 64;

struct Received {
  ssize_t size;
  abi::Message message;
  Fd fd;
};

Received Receive(int socket) {
  Received received{};
  iovec data{&received.message, sizeof(received.message)};
  // Room for exactly one descriptor: the kernel drops any others.
  alignas(cmsghdr) char control[CMSG_SPACE(sizeof(int))];
  msghdr header{.msg_iov = &data,
                .msg_iovlen = 1,
                .msg_control = control,
                .msg_controllen = CMSG_LEN(sizeof(int))};
  received.size = recvmsg(socket, &header, MSG_DONTWAIT | MSG_CMSG_CLOEXEC);
  const cmsghdr* rights = received.size < 0 ? nullptr : CMSG_FIRSTHDR(&header);
  if (rights != nullptr && rights->cmsg_type == SCM_RIGHTS &&
      rights->cmsg_len == CMSG_LEN(sizeof(int))) {
    int fd = -1;
    memcpy(&fd, CMSG_DATA(rights), sizeof(fd));
    received.fd = Fd(fd);
  }
  return received;
}

std::string ProblemWithHello(const Received& received) {
  const abi::Message& message = received.message;
  if (message.magic == abi::kMessageMagic && message.version > abi::kRingVersion) {
    return absl::StrFormat("its ring has layout %d, and this daemon reads %d. Upgrade tracerd",
                           message.version, abi::kRingVersion);
  }
  if (message.magic != abi::kMessageMagic || message.type != abi::MessageType::kHello ||
      received.size != sizeof(message)) {
    return "its first message is not a hello";
  }
  if (message.ring_id != 0) return "";
  return "it could not make a ring: check its limits on file size, open files and address space";
}

}  // namespace

absl::StatusOr<Fd> Listen(const std::string& directory, const char* name, int type, mode_t mode) {
  ASSIGN_OR_RETURN(const Fd parent, OpenFile(directory, O_PATH | O_DIRECTORY));
  const sockaddr_un address = abi::SocketAddress(directory.c_str(), parent.get(), name);
  Fd fd(socket(AF_UNIX, type | SOCK_NONBLOCK | SOCK_CLOEXEC, 0));
  unlinkat(parent.get(), name, 0);
  // Nobody can connect before listen(), so the mode is right by then.
  if (bind(fd.get(), reinterpret_cast<const sockaddr*>(&address), sizeof(address)) != 0 ||
      fchmodat(parent.get(), name, mode, 0) != 0 || listen(fd.get(), kBacklog) != 0) {
    return ErrnoError("cannot listen on ", directory, "/", name);
  }
  return fd;
}

Listener::Listener(EventLoop& loop, Fd socket, size_t most_per_user, Receiver& receiver)
    : loop_(loop),
      most_per_user_(most_per_user),
      receiver_(receiver),
      socket_(loop, std::move(socket), [this] { Accept(kAcceptsPerTurn); }) {}

void Listener::Accept(size_t most) {
  for (; most > 0; --most) {
    if (!spare_.valid()) spare_ = Fd(open("/", O_PATH | O_CLOEXEC));
    Fd fd(accept4(socket_.fd(), nullptr, nullptr, SOCK_NONBLOCK | SOCK_CLOEXEC));
    std::string problem;
    if (!fd.valid() && (errno == EMFILE || errno == ENFILE)) {
      problem = "the daemon has run out of descriptors. Raise its limit on open files";
      spare_ = Fd();
      fd = Fd(accept4(socket_.fd(), nullptr, nullptr, SOCK_CLOEXEC));
    }
    ucred peer{};
    socklen_t size = sizeof(peer);
    if (!fd.valid() || getsockopt(fd.get(), SOL_SOCKET, SO_PEERCRED, &peer, &size) != 0) return;
    if (count_by_user_[peer.uid] >= most_per_user_) {
      problem = absl::StrFormat("its user has %d connections, the limit (--max-processes-per-user)",
                                most_per_user_);
    }
    const ConnectionId id = ++last_id_;
    if (!problem.empty()) {
      receiver_.OnHello(id, {.peer = peer, .problem = problem});
      receiver_.OnClosed(id);
      continue;
    }
    ++count_by_user_[peer.uid];
    Connection& connection = connections_[id];
    connection.peer = peer;
    connection.watch.emplace(loop_, std::move(fd), [this, id] { Read(id); });
    Read(id);
  }
}

void Listener::Read(ConnectionId id) {
  const auto found = connections_.find(id);
  if (found == connections_.end()) return;
  Connection& connection = found->second;
  for (size_t i = 0; i < kMessagesPerTurn; ++i) {
    Received received = Receive(connection.watch->fd());
    if (received.size < 0 && errno == EAGAIN) return;
    if (received.size <= 0) {
      --count_by_user_[connection.peer.uid];
      connections_.erase(found);
      receiver_.OnClosed(id);
      return;
    }
    if (!std::exchange(connection.greeted, true)) {
      const std::string problem = ProblemWithHello(received);
      receiver_.OnHello(
          id, {connection.peer, received.message.ring_id, std::move(received.fd), problem});
    } else if (received.message.type == abi::MessageType::kNudge) {
      receiver_.OnNudge(id);
    }
  }
}

void Listener::CatchUp() {
  Accept(kBacklog + 1);
  std::vector<ConnectionId> silent;
  for (const auto& [id, connection] : connections_) {
    if (!connection.greeted) silent.push_back(id);
  }
  for (const ConnectionId id : silent) Read(id);
}

}  // namespace tracer::daemon
