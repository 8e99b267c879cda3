#include "daemon/ingest/listener.h"

#include <fcntl.h>
#include <sys/stat.h>

#include <algorithm>
#include <vector>

#include "client/abi/ring.h"
#include "client/abi/socket.h"
#include "client/abi/test_point.h"
#include "daemon/ingest/disposal.h"

namespace tracer::daemon {
namespace {

constexpr int kBacklog = 4096;
constexpr int kReservedFds = 1024;
// So that no client keeps the loop from the rings.
constexpr size_t kAcceptsPerTurn = 32;
constexpr size_t kMessagesPerTurn = 64;

constexpr size_t kMostFdsInMessage = 253;  // the kernel's SCM_MAX_FD

struct Received {
  ssize_t size;
  abi::CaptureRequest request;  // the longest message; the others are its head alone
  std::vector<Fd> fds;
};

Received Receive(int socket) {
  Received received{};
  iovec data{&received.request, sizeof(received.request)};
  // Room for all, or the kernel would close the rest on this thread.
  alignas(cmsghdr) char control[CMSG_SPACE(kMostFdsInMessage * sizeof(int))];
  msghdr header{
      .msg_iov = &data, .msg_iovlen = 1, .msg_control = control, .msg_controllen = sizeof(control)};
  received.size = recvmsg(socket, &header, MSG_DONTWAIT | MSG_CMSG_CLOEXEC);
  const cmsghdr* rights = received.size < 0 ? nullptr : CMSG_FIRSTHDR(&header);
  if (rights == nullptr || rights->cmsg_type != SCM_RIGHTS) return received;
  for (size_t at = 0; CMSG_LEN(at) < rights->cmsg_len; at += sizeof(int)) {
    int fd = -1;
    memcpy(&fd, CMSG_DATA(rights) + at, sizeof(fd));
    received.fds.emplace_back(fd);
  }
  return received;
}

bool IsRequest(const Received& received) {
  const abi::Message& head = received.request.head;
  return head.magic == abi::kMessageMagic && head.type >= abi::MessageType::kCaptureStart &&
         head.type <= abi::MessageType::kCaptureWrite;
}

bool IsMemoryFile(const Fd& fd) { return fcntl(fd.get(), F_GET_SEALS) >= 0; }

std::string ProblemWithHello(const Received& received) {
  const abi::Message& message = received.request.head;
  if (message.magic == abi::kMessageMagic && message.version > abi::kRingVersion) {
    return absl::StrFormat("its ring has layout %d, and this daemon reads %d. Upgrade tracerd",
                           message.version, abi::kRingVersion);
  }
  if (message.magic != abi::kMessageMagic || message.type != abi::MessageType::kHello ||
      std::cmp_less(received.size, sizeof(message))) {
    return "its first message is not a hello";
  }
  if (received.fds.size() > 1 || !std::ranges::all_of(received.fds, IsMemoryFile)) {
    return "its ring is not a sealed memory file";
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

Listener::Listener(EventLoop& loop, Fd socket, DescriptorStore& store, size_t most_per_user,
                   Receiver& receiver, Requests& requests)
    : loop_(loop),
      store_(store),
      most_per_user_(most_per_user),
      receiver_(receiver),
      requests_(requests),
      socket_(loop, std::move(socket), [this] { Accept(kAcceptsPerTurn); }) {}

void Listener::Restore() {
  for (auto& [key, kept] : store_.TakeKept()) {
    const ConnectionId id = Admit(std::move(kept.connection), key);
    if (id == 0) continue;
    Connection& connection = connections_[id];
    abi::Message first{};
    if (abi::RingHeader header{}; pread(kept.ring.get(), &header, sizeof(header), 0) > 0) {
      connection.greeted = true;
      Hello hello{connection.peer, header.ring_id, std::move(kept.ring), "",
                  std::exchange(connection.key, 0)};
      if (!receiver_.OnHello(id, std::move(hello))) Close(id, {});
    } else if (recv(connection.watch->fd(), &first, sizeof(first), MSG_PEEK | MSG_DONTWAIT) <= 0 ||
               first.type == abi::MessageType::kNudge) {
      Close(id, {});  // its client then says hello again
    }
    Read(id);
  }
}

void Listener::Accept(size_t most) {
  for (; most > 0; --most) {
    std::optional<DescriptorStore::HandOver> hand_over(store_);
    Fd fd(accept4(socket_.fd(), nullptr, nullptr, SOCK_NONBLOCK | SOCK_CLOEXEC));
    if (!fd.valid()) return;
    TRACER_TEST_POINT("accepted");
    const DescriptorStore::Key key = store_.Keep(fd.get());
    hand_over.reset();
    TRACER_TEST_POINT("connection_kept");
    Read(Admit(std::move(fd), key));
  }
}

Listener::ConnectionId Listener::Admit(Fd socket, DescriptorStore::Key key) {
  ucred peer{};
  socklen_t size = sizeof(peer);
  if (getsockopt(socket.get(), SOL_SOCKET, SO_PEERCRED, &peer, &size) != 0) {
    store_.Remove(key);
    return 0;
  }
  std::string problem;
  // The lowest free number is always taken, so it tells how many are in use. Segments and the
  // API need some too.
  if (const int limit = getdtablesize();
      socket.get() >= limit - std::min(limit / 4, kReservedFds)) {
    problem = "the daemon has run out of descriptors. Raise its limit on open files";
  }
  Token& token = tokens_.try_emplace(peer.uid, std::make_shared<char>()).first->second;
  if (std::cmp_greater(token.use_count(), most_per_user_)) {
    problem = absl::StrFormat("its user has %d connections, the limit (--max-processes-per-user)",
                              most_per_user_);
  }
  const ConnectionId id = ++last_id_;
  if (!problem.empty()) {
    receiver_.OnHello(id, {.peer = peer, .problem = problem, .key = key});
    std::vector<Fd> refused;
    refused.push_back(std::move(socket));
    CloseElsewhere(std::move(refused), nullptr);
    return 0;
  }
  Connection& connection = connections_[id];
  connection.peer = peer;
  connection.token = token;
  connection.key = key;
  connection.watch.emplace(loop_, std::move(socket), [this, id] { Read(id); });
  return id;
}

void Listener::Read(ConnectionId id) {
  const auto found = connections_.find(id);
  if (found == connections_.end()) return;
  Connection& connection = found->second;
  for (size_t i = 0; i < kMessagesPerTurn; ++i) {
    std::optional<DescriptorStore::HandOver> hand_over;
    if (!connection.greeted) hand_over.emplace(store_);
    Received received = Receive(connection.watch->fd());
    if (received.size < 0 && errno == EAGAIN) return;
    if (IsRequest(received) && (connection.makes_requests || !connection.greeted)) {
      connection.greeted = connection.makes_requests = true;
      store_.Remove(std::exchange(connection.key, 0));  // a capture ends with its daemon
      requests_.OnRequest(id, connection.peer, connection.watch->fd(), received.request);
    } else if (received.size > 0 && !std::exchange(connection.greeted, true)) {
      Hello hello{connection.peer, received.request.head.ring_id, Fd(), ProblemWithHello(received)};
      if (hello.problem.empty() && !received.fds.empty()) {
        hello.ring = std::move(std::exchange(received.fds, {})[0]);
        hello.key = std::exchange(connection.key, 0);
        TRACER_TEST_POINT("hello_read");
        store_.AddRing(hello.key, hello.ring.get());
      }
      hand_over.reset();
      if (!receiver_.OnHello(id, std::move(hello))) return Close(id, std::move(received.fds));
    } else if (received.request.head.type == abi::MessageType::kNudge) {
      receiver_.OnNudge(id);
    }
    // An empty message looks like the end, and more may lie behind it.
    if (received.size <= 0 || !std::ranges::all_of(received.fds, IsMemoryFile))
      return Close(id, std::move(received.fds));
  }
}

void Listener::Close(ConnectionId id, std::vector<Fd> received) {
  auto entry = connections_.extract(id);
  Connection& connection = entry.mapped();
  store_.Remove(connection.key);
  shutdown(connection.watch->fd(), SHUT_RDWR);  // the store may hold it still, with its ring
  received.push_back(connection.watch->Release());
  CloseElsewhere(std::move(received), connection.token);
  requests_.OnClosed(id);
  receiver_.OnClosed(id, std::move(connection.token));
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
