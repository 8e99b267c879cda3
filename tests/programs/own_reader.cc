// Stands in for the daemon and reads its own ring. Under an emulator, whose counter no real daemon
// shares, that is the only way to check what the inline macros write.
#include <fcntl.h>
#include <sys/mman.h>
#include <tracer/tracer.h>

#include <string>

#include "client/abi/ring.h"
#include "client/abi/socket.h"
#include "tests/programs/expect.h"

namespace abi = tracer::abi;

namespace {

int Listen(const std::string& directory) {
  const abi::Notice notice{1, abi::Clock::kCounter, 0, {.on_by_default = 1}};
  const int file = open((directory + "/" + abi::kNoticeFile).c_str(), O_WRONLY | O_CREAT, 0600);
  EXPECT(write(file, &notice, sizeof(notice)), sizeof(notice));
  const int listener = socket(AF_UNIX, SOCK_SEQPACKET, 0);
  const sockaddr_un address = abi::SocketAddress(directory.c_str(), -1, abi::kClientSocket);
  EXPECT(bind(listener, reinterpret_cast<const sockaddr*>(&address), sizeof(address)), 0);
  EXPECT(listen(listener, 1), 0);
  return listener;
}

abi::RingView ReceiveRing(int listener) {
  abi::Message hello{};
  iovec data{&hello, sizeof(hello)};
  alignas(cmsghdr) char control[CMSG_SPACE(sizeof(int))];
  msghdr header{
      .msg_iov = &data, .msg_iovlen = 1, .msg_control = control, .msg_controllen = sizeof(control)};
  EXPECT(recvmsg(accept(listener, nullptr, nullptr), &header, 0), sizeof(hello));
  int fd = -1;
  memcpy(&fd, CMSG_DATA(CMSG_FIRSTHDR(&header)), sizeof(fd));
  auto* ring = static_cast<abi::RingControl*>(
      mmap(nullptr, lseek(fd, 0, SEEK_END), PROT_READ, MAP_SHARED, fd, 0));
  return {ring, ring->header.chunk_count};
}

}  // namespace

int main() {
  constexpr size_t kSpans = 400;
  const int listener = Listen(getenv(abi::kRuntimeDirVariable));
  const uint64_t before = tracer_read_counter();
  for (size_t i = 0; i < kSpans; ++i) {
    TRACER_BEGIN("own", "span");
    TRACER_END("own");
  }
  const uint64_t after = tracer_read_counter();

  const uint64_t* chunk = ReceiveRing(listener).chunk(0);
  EXPECT(static_cast<uint32_t>(chunk[0]), abi::kChunkHeaderWords + 2 * kSpans);
  const uint64_t first_tick = reinterpret_cast<const abi::ChunkHeader*>(chunk)->base_tick;
  uint64_t tick = first_tick;
  for (size_t i = 0; i < 2 * kSpans; ++i) {
    const uint64_t word = chunk[abi::kChunkHeaderWords + i];
    EXPECT(word & 0xff, i % 2 == 0 ? TRACER_ABI_BEGIN : TRACER_ABI_END);
    tick += word >> 32;
  }
  EXPECT(before <= first_tick && first_tick < tick && tick <= after, true);
}
