#include "daemon/session/producers.h"

#include <fcntl.h>
#include <sys/syscall.h>

#include <algorithm>
#include <filesystem>
#include <fstream>

#include "client/abi/test_point.h"

namespace tracer::daemon {
namespace {

constexpr size_t kMostTroubled = 64;
// Shared among all rings, so that the daemon's memory does not grow with their number.
constexpr size_t kAllBlocksWords = 8 << 20;
constexpr size_t kSmallestBlockWords = 8 << 10;

std::string CommandName(pid_t pid) {
  std::string name;
  std::getline(std::ifstream(absl::StrCat("/proc/", pid, "/comm")), name);
  return name;
}

// The number is the client's choice, so nothing is opened for real unless it is a memory file.
absl::StatusOr<std::unique_ptr<Ring>> ReopenRing(pid_t pid, int fd) {
  ASSIGN_OR_RETURN(const Fd place, OpenFile(absl::StrCat("/proc/", pid, "/fd/", fd), O_PATH));
  const std::string path = absl::StrCat("/proc/self/fd/", place.get());
  std::error_code error;
  if (!std::filesystem::read_symlink(path, error).string().starts_with("/memfd:tracer-ring")) {
    return absl::NotFoundError("the descriptor is no longer a ring");
  }
  ASSIGN_OR_RETURN(const Fd file, OpenFile(path, O_RDWR | O_NONBLOCK | O_NOCTTY));
  return Ring::Map(file.get());
}

}  // namespace

void Producers::Listen(Fd socket, Listener::Requests& requests) {
  std::map<std::pair<uid_t, uint64_t>, std::pair<storage::Process, int>> wanted;
  for (const Session* session : sessions_) {
    for (const Checkpoint& last : session->interrupted()) {
      const storage::Process& process = last.block.head.process;
      wanted[{process.uid, last.resume.ring_id}] = {process, last.resume.ring_fd};
    }
  }
  for (const auto& [key, where] : wanted) {
    absl::StatusOr<std::unique_ptr<Ring>> ring = ReopenRing(where.first.pid, where.second);
    // Failing that, the process offers its ring again at a later trace point.
    if (ring.ok() && (*ring)->id() == key.second)
      Admit(*std::move(ring), where.first).IgnoreError();
  }
  Listener::Receiver& receiver = *this;
  listener_.emplace(loop_, std::move(socket), store_, limits_.processes, receiver, requests);
  listener_->Restore();
}

absl::StatusOr<Producers::Client*> Producers::Admit(std::unique_ptr<Ring> ring,
                                                    const storage::Process& process) {
  Usage& usage = usage_[process.uid];
  if (usage.rings >= limits_.processes || usage.bytes + ring->bytes() > limits_.ring_bytes) {
    return absl::ResourceExhaustedError(
        absl::StrFormat("its user may have %d rings of %d bytes in all (--max-processes-per-user, "
                        "--max-ring-bytes-per-user)",
                        limits_.processes, limits_.ring_bytes));
  }
  usage = {usage.rings + 1, usage.bytes + ring->bytes()};
  Client& client = clients_.emplace_back();
  client.producer.emplace(std::move(ring), process, clock_, instance_);
  by_pid_.emplace(process.pid, &client);
  TRACER_TEST_POINT("ring_mapped");
  // A program may close its socket and go on emitting, so only its death ends the ring.
  if (Fd pidfd(static_cast<int>(syscall(SYS_pidfd_open, process.pid, 0))); pidfd.valid()) {
    client.exit_watch.emplace(loop_, std::move(pidfd), [this, &client] { MarkEnded(client); });
  } else if (errno == ESRCH) {
    MarkEnded(client);
  }
  client.producer->Join(sessions_, Producer::Since::kRingArrived);
  return &client;
}

absl::Status Producers::Greet(Listener::ConnectionId connection, const Hello& hello) {
  if (!hello.problem.empty()) return absl::InvalidArgumentError(hello.problem);
  std::vector<Client*> same_process;
  for (auto [entry, end] = by_pid_.equal_range(hello.peer.pid); entry != end; ++entry) {
    if (entry->second->producer->status().process.uid == hello.peer.uid || hello.peer.pid != 0) {
      same_process.push_back(entry->second);
    }
  }
  Client* client = nullptr;
  for (Client* other : same_process) {
    if (!other->ended && other->producer->ring().id() == hello.ring_id) {
      client = other;
    } else if (hello.peer.pid != 0) {
      // An exec leaves the old ring behind, with its socket closed.
      listener_->Read(other->connection);
      if (other->connection != 0 || other->ended) continue;
      other->replaced = true;
      MarkEnded(*other);
    }
  }
  if (client == nullptr) {
    // It may have read the last daemon's notice, and taken its ring to be held.
    if (!hello.ring.valid()) return absl::UnavailableError("its ring did not arrive");
    ASSIGN_OR_RETURN(std::unique_ptr<Ring> ring, Ring::Map(hello.ring.get()));
    ASSIGN_OR_RETURN(client,
                     Admit(std::move(ring), {.pid = hello.peer.pid, .uid = hello.peer.uid}));
  } else {
    client->producer->Join(sessions_, Producer::Since::kLabelsChanged);
  }
  by_connection_.erase(std::exchange(client->connection, connection));
  by_connection_[connection] = client;
  client->fate = nullptr;
  if (hello.key != 0) store_.Remove(std::exchange(client->key, hello.key));
  return absl::OkStatus();
}

bool Producers::OnHello(Listener::ConnectionId connection, Hello hello) {
  const absl::Status status = Greet(connection, hello);
  if (!status.ok()) {
    store_.Remove(hello.key);
    Refuse(hello.peer, status);
    return !absl::IsResourceExhausted(status) && !absl::IsUnavailable(status);
  }
  if (refused_.erase(hello.peer.pid) != 0) {
    std::erase_if(troubled_, [&](const ClientStatus& known) {
      return known.process.pid == hello.peer.pid && known.ring_bytes == 0;
    });
  }
  OnNudge(connection);
  return true;
}

void Producers::Refuse(const ucred& peer, const absl::Status& status) {
  const std::string problem = absl::StrCat("it runs untraced: ", status.message());
  // A client that was turned away tries again twice a second.
  if (std::exchange(refused_[peer.pid], problem) == problem) return;
  const storage::Process process{.pid = peer.pid, .uid = peer.uid, .name = CommandName(peer.pid)};
  Remember({.process = process, .problem = problem});
  if (absl::IsUnavailable(status)) return;  // its ring keeps its records meanwhile
  for (Session* session : sessions_) {
    const storage::Selection& selection = session->info().selection;
    if (storage::Selection::Allows(selection.pids, process.pid) &&
        storage::Selection::Allows(selection.uids, process.uid)) {
      session->AddLoss({storage::Loss::kRingSetAside, 0, session->NowNs(), session->NowNs(),
                        process.pid, "", std::string(status.message())});
    }
  }
}

void Producers::OnNudge(Listener::ConnectionId connection) {
  const auto found = by_connection_.find(connection);
  if (found != by_connection_.end() && !std::exchange(found->second->busy, true)) {
    busy_.push_back(found->second);
  }
}

void Producers::OnClosed(Listener::ConnectionId connection, Listener::Token token) {
  const auto found = by_connection_.extract(connection);
  if (!found) return;
  Client& client = *found.mapped();
  client.connection = 0;
  client.quiet = false;
  if (!client.exit_watch) {
    MarkEnded(client);
  } else if (!client.producer->ring().has_exit_mark()) {
    client.fate = ProbeForExec(client.producer->status().process.pid, std::move(token));
  }
}

void Producers::MarkEnded(Client& client) {
  client.exit_watch.reset();
  if (std::exchange(client.ended, true)) return;
  client.words_left = client.producer->ring().bytes() / 4;
  if (!std::exchange(client.busy, true)) busy_.push_back(&client);
}

bool Producers::Turn(Client& client, uint64_t tick) {
  Producer& producer = *client.producer;
  if (producer.LabelsChanged()) producer.Join(sessions_, Producer::Since::kLabelsChanged);
  const RingReader::Pass pass =
      producer.Drain(std::max(kAllBlocksWords / clients_.size(), kSmallestBlockWords), scratch_);
  client.words_left -=
      std::min(client.words_left, std::max<uint64_t>(pass.words, abi::kChunkWords));
  client.quiet = pass.words == 0 && client.connection != 0;
  const bool wants_more = pass.more && !(client.ended && client.words_left == 0);
  if (wants_more && !std::exchange(client.busy, true)) busy_.push_back(&client);
  any_ended_ = any_ended_ || client.ended;
  return !pass.more || pass.complete_until >= tick || client.words_left == 0;
}

bool Producers::DrainBusy() {
  for (Client* client : std::exchange(busy_, {})) {
    client->busy = false;
    Turn(*client, 0);
  }
  RetireEnded();
  return !busy_.empty();
}

void Producers::RetireEnded() {
  if (!std::exchange(any_ended_, false)) return;
  clients_.remove_if([this](Client& client) {
    if (!client.ended || client.busy) return false;
    const bool execed =
        client.replaced || (client.fate != nullptr && *client.fate != Fate::kUnknown);
    if (client.key != 0) {
      // In this order: the next daemon would read a kept ring anew once its streams have ended.
      client.producer->Flush();
      store_.Remove(client.key);
      TRACER_TEST_POINT("ring_withdrawn");
    }
    client.producer->LeaveAll(/*died=*/!execed && !client.producer->ring().has_exit_mark());
    TRACER_TEST_POINT("ring_retired");
    ClientStatus status = client.producer->status();
    Usage& usage = usage_[status.process.uid];
    usage = {usage.rings - 1, usage.bytes - status.ring_bytes};
    by_connection_.erase(client.connection);
    const auto [first, last] = by_pid_.equal_range(status.process.pid);
    by_pid_.erase(
        std::find_if(first, last, [&](const auto& entry) { return entry.second == &client; }));
    status.exited = true;
    if (status.in_trouble()) Remember(std::move(status));
    return true;
  });
}

void Producers::Remember(ClientStatus status) {
  troubled_.push_back(std::move(status));
  if (troubled_.size() > kMostTroubled) troubled_.pop_front();
}

void Producers::Poll() {
  std::erase_if(refused_, [](const auto& entry) { return IsGone(entry.first); });
  for (Client& client : clients_) {
    if (client.fate != nullptr && *client.fate == Fate::kExeced) MarkEnded(client);
    const bool is_due = client.producer->FlushIsDue();
    // A quiet ring nudges us long before it fills.
    if (!client.busy && (is_due || !client.quiet)) Turn(client, 0);
    if (is_due) client.producer->Flush();
  }
}

void Producers::Sync(const Session* only) {
  const uint64_t tick = clock_.Now();
  if (listener_) listener_->CatchUp();
  std::vector<Client*> wanted;
  for (Client& client : clients_) {
    if (only != nullptr && !client.producer->Feeds(*only)) continue;
    client.words_left = client.producer->ring().bytes() / 4;
    wanted.push_back(&client);
  }
  // The other rings keep their turns, or they would fill meanwhile.
  for (std::vector<Client*> behind = wanted; !behind.empty();) {
    for (Client& client : clients_) client.caught_up = Turn(client, tick);
    std::erase_if(behind, [](const Client* client) { return client->caught_up; });
  }
  for (Client* client : wanted) client->producer->Flush();
}

absl::Status Producers::JoinOne(Session& session, const ucred& peer, uint64_t ring_id) {
  listener_->CatchUp();
  for (auto [entry, end] = by_pid_.equal_range(peer.pid); entry != end; ++entry) {
    Producer& producer = *entry->second->producer;
    if (entry->second->ended || producer.ring().id() != ring_id ||
        producer.status().process.uid != peer.uid)
      continue;
    Session* const sessions[] = {&session};
    producer.Join(sessions, Producer::Since::kSessionStarted);
    if (producer.Feeds(session)) return absl::OkStatus();
  }
  return absl::PermissionDeniedError(
      "tracerd does not have this process's ring; `tracectl status` says why");
}

void Producers::Join(Session& session) {
  sessions_.push_back(&session);
  for (Client& client : clients_) {
    client.producer->Join(std::span(sessions_).last(1), Producer::Since::kSessionStarted);
  }
  if (listener_) listener_->CatchUp();
}

void Producers::Leave(Session& session) {
  std::erase(sessions_, &session);
  for (Client& client : clients_) client.producer->Leave(session);
}

size_t Producers::CountFeeding(const Session& session) const {
  return std::ranges::count_if(clients_, [&session](const Client& client) {
    return !client.ended && client.producer->Feeds(session);
  });
}

int64_t Producers::LagNs() const {
  const uint64_t now = clock_.Now();
  uint64_t oldest = now;
  for (const Client& client : clients_) {
    const uint64_t tick = client.producer->read_until_tick();
    if (client.producer->status().recording && tick != 0) oldest = std::min(oldest, tick);
  }
  return storage::TimeBase{oldest, 0, clock_.NsPerTick()}.ToNsClamped(now);
}

std::vector<ClientStatus> Producers::Statuses() const {
  std::vector<ClientStatus> statuses(troubled_.begin(), troubled_.end());
  for (ClientStatus& status : statuses) {
    status.exited = status.exited || IsGone(status.process.pid);
  }
  for (const Client& client : clients_) {
    statuses.push_back(client.producer->status());
    statuses.back().exited = client.ended;
  }
  return statuses;
}

}  // namespace tracer::daemon
