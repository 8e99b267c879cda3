// Usage: vandal FAULT. Offers the daemon something malformed, says so, and waits for its input to
// end.
#include <fcntl.h>
#include <netinet/in.h>
#include <sys/mman.h>

#include <functional>
#include <iostream>

#include "daemon/ingest/host_clock.h"
#include "tests/support/client_socket.h"
#include "tests/support/random_trace.h"

namespace tracer::testing {
namespace {

abi::Message hello{abi::kMessageMagic, abi::kRingVersion, abi::MessageType::kHello, 1};

Fd Connect() { return ConnectAsClient(getenv(abi::kRuntimeDirVariable)); }

// A connection to ourselves, with unsent data, whose last close waits for an hour.
int LingeringSocket() {
  const int server = socket(AF_INET, SOCK_STREAM, 0);
  const int client = socket(AF_INET, SOCK_STREAM, 0);
  sockaddr_in address{AF_INET, 0, {htonl(INADDR_LOOPBACK)}};
  auto* generic = reinterpret_cast<sockaddr*>(&address);
  socklen_t size = sizeof(address);
  if (bind(server, generic, size) != 0 || listen(server, 1) != 0 ||
      getsockname(server, generic, &size) != 0 || connect(client, generic, size) != 0) {
    Must(ErrnoError("loopback"));
  }
  const std::string filler(1 << 16, 'x');
  while (send(client, filler.data(), filler.size(), MSG_DONTWAIT) > 0) {
  }
  const linger an_hour{1, 3600};
  setsockopt(client, SOL_SOCKET, SO_LINGER, &an_hour, sizeof(an_hour));
  return client;
}

// Scribbles for ever on rings that the daemon is reading.
[[noreturn]] void Scribble() {
  Dice dice(1);
  const daemon::HostClock clock(daemon::HostClock::Best());
  for (std::cout << "." << std::endl;; ++hello.ring_id) {
    HandmadeRing ring(64);
    ring.view().header().ring_id = hello.ring_id;
    const Fd connection = Connect();
    Send(connection, BytesOf(hello), {ring.fd()});
    for (int i = 0; i < 30000; ++i)
      ring.Short(i % 4, clock.Now(), 1 + dice.Below(3), ring.Name("a", "b"));
    for (int i = 0; i < 100000; ++i)
      ring.view().chunk(dice.Below(32))[dice.Below(abi::kChunkWords)] = dice.Bits();
  }
}

void Vandalize(const std::string& fault) {
  HandmadeRing& ring = *new HandmadeRing;
  const uint64_t now = daemon::HostClock(daemon::HostClock::Best()).Now();
  ring.Short(1, now, TRACER_ABI_INSTANT, ring.Name("vandal", "good"));
  int fd = ring.fd();
  Fd connection = Connect();
  const std::map<std::string, std::function<void()>> faults = {
      {"no-kind", [&] { ring.Short(1, now, 0, 1); }},
      {"no-name", [&] { ring.Short(1, now, TRACER_ABI_BEGIN, 0xffffff); }},
      {"overlong", [&] { ring.Short(1, now, static_cast<uint8_t>(abi::Kind::kBegin), 5000); }},
      {"head", [&] { *ring.view().chunk(0) = 99999; }},
      {"geometry", [&] { ring.view().header().chunk_count = abi::kMaxChunks; }},
      {"magic", [&] { ring.view().header().magic = 0; }},
      {"too-new", [&] { hello.version = 9; }},
      {"gibberish", [&] { hello.magic = 7; }},
      {"unsealed", [&] { fd = memfd_create("loose", 0); }},
      {"linger", [&] { fd = LingeringSocket(); }},
      {"new-kinds",
       [&] {
         ring.Short(1, now, 0x70, ring.Name("vandal", "short"));
         ring.Long(1, now, abi::Kind{0xf0}, ring.Name("vandal", "long"), std::string(24, 'x'));
         ring.Long(1, now, abi::Kind::kInstant, ring.Name("vandal", "grown"), std::string(8, 'x'));
       }},
      {"scribble", Scribble},
  };
  faults.at(fault)();
  Send(connection, BytesOf(hello), {fd});
  connection.release();
  close(fd);
}

}  // namespace
}  // namespace tracer::testing

int main(int /*argc*/, char** argv) {
  tracer::testing::Vandalize(argv[1]);
  std::cout << "." << std::endl;
  std::cin.get();
  _exit(0);
}
