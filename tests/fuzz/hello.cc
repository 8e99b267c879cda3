// The messages on a client's socket, and the header of the ring that comes with them.
#include "client/abi/socket.h"
#include "daemon/capture/captures.h"
#include "tests/fuzz/fuzz.h"
#include "tests/support/client_socket.h"
#include "tests/support/handmade_ring.h"

namespace tracer::testing {
namespace {

constexpr size_t kHeaderBytes = offsetof(abi::RingHeader, claims);

struct Envelope {
  uint8_t size;         // from 128, on a new connection
  uint8_t descriptors;  // two bits for each: none, the ring, or something else
};

void Run(std::string_view input) {
  static const Scratch kScratch;
  static const daemon::HostClock kClock(daemon::HostClock::Best());
  daemon::EventLoop loop;
  daemon::DescriptorStore store;
  daemon::Producers producers(loop, store, kClock, 1, {.processes = 2});
  static daemon::SessionContext context{kClock};
  daemon::Captures captures(kScratch.path(), context, producers, 1 << 20);
  producers.Listen(Must(daemon::Listen(kScratch.path(), abi::kClientSocket, SOCK_SEQPACKET, 0600)),
                   captures);
  HandmadeRing ring(abi::kMinChunks);
  input.remove_prefix(input.copy(reinterpret_cast<char*>(ring.view().control), kHeaderBytes));
  Fd connection = ConnectAsClient(kScratch.path());
  for (int messages = 0; !input.empty() && messages < 16; ++messages) {
    const auto envelope = Take<Envelope>(input);
    if (envelope.size >= 128) connection = ConnectAsClient(kScratch.path());
    std::vector<int> fds;
    for (int bits = envelope.descriptors; bits % 4 != 0; bits /= 4)
      fds.push_back(bits % 4 == 3 ? STDIN_FILENO : ring.fd());
    const std::string_view message = input.substr(0, envelope.size % 64);
    input.remove_prefix(message.size());
    Send(connection, message, fds);
    loop.RunOnce(0);
    captures.Serve();
  }
  producers.Sync();
  producers.DrainBusy();
  if (producers.Statuses().size() > 17) Must(absl::InternalError("more clients than connections"));
}

std::string Seed() {
  const HandmadeRing ring(abi::kMinChunks);
  const auto message = [](abi::MessageType type, uint8_t descriptors, uint8_t reconnect = 0) {
    return BytesOf(Envelope{static_cast<uint8_t>(sizeof(abi::Message) + reconnect), descriptors}) +
           BytesOf(abi::Message{abi::kMessageMagic, abi::kRingVersion, type, 1});
  };
  return BytesOf(ring.view().header()).substr(0, kHeaderBytes) +
         message(abi::MessageType::kHello, 1) + message(abi::MessageType::kNudge, 0) +
         message(abi::MessageType::kCaptureStart, 0, 128) +
         message(abi::MessageType::kCaptureStop, 0) + message(abi::MessageType::kCaptureWrite, 0);
}

}  // namespace

FuzzTarget HelloTarget() { return {"hello", Run, Seed}; }

}  // namespace tracer::testing
