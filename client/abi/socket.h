// Where a daemon is found, and what a client says to it. Uses no heap, so it is safe anywhere.
#ifndef CLIENT_ABI_SOCKET_H_
#define CLIENT_ABI_SOCKET_H_

#include <sys/socket.h>
#include <sys/un.h>
#include <unistd.h>

#include <climits>
#include <cstdint>
#include <cstdlib>
#include <cstring>

namespace tracer::abi {

inline constexpr char kRuntimeDirVariable[] = "TRACER_RUNTIME_DIR";
inline constexpr char kSystemRuntimeDir[] = "/run/tracerd";
inline constexpr char kClientSocket[] = "clients.sock";  // SOCK_SEQPACKET
inline constexpr char kControlSocket[] = "control.sock";
inline constexpr char kNoticeFile[] = "notice";

inline constexpr uint32_t kMessageMagic = 0x52435254;  // "TRCR"

enum class MessageType : uint16_t {
  kHello = 1,  // first; carries the memfd, unless this daemon already holds the ring
  kNudge = 2,  // the ring is filling, or its labels changed
  // See capture.h.
  kCaptureStart = 3,
  kCaptureStop = 4,
  kCaptureWrite = 5,
};

// The first 8 bytes keep their meaning in every version. Messages may grow at the end, and a
// daemon ignores types that it does not know.
struct Message {
  uint32_t magic;
  uint16_t version;  // kRingVersion
  MessageType type;
  uint64_t ring_id;
};

// A path built in place. Text that does not fit leaves it empty, which nothing can open.
template <size_t kCapacity>
struct FixedPath {
  char text[kCapacity];
  size_t size;

  FixedPath& Add(const char* part) {
    const size_t length = strlen(part);
    if (size + length >= kCapacity) {
      size = kCapacity;
      text[0] = '\0';
      return *this;
    }
    memcpy(text + size, part, length + 1);
    size += length;
    return *this;
  }

  FixedPath& AddNumber(uint32_t number) {
    char digits[11] = {};
    char* first = digits + 10;
    do *--first = static_cast<char>('0' + number % 10);
    while ((number /= 10) != 0);
    return Add(first);
  }
};

// The directories to try, in order.
struct RuntimeDirs {
  struct Dir {
    FixedPath<PATH_MAX> path;
    bool personal;  // only a daemon run by this user or by root is believed there
  };
  Dir dirs[3];
  size_t count;

  // Requires a zeroed object.
  [[gnu::cold]] void ReadEnvironment() {
    const char* chosen = secure_getenv(kRuntimeDirVariable);
    if (chosen != nullptr && chosen[0] != '\0') {
      Add(false).Add(chosen);
      return;
    }
    const char* xdg = secure_getenv("XDG_RUNTIME_DIR");
    if (xdg != nullptr && xdg[0] == '/') {
      Add(true).Add(xdg).Add("/tracerd");
    } else {
      Add(true).Add("/run/user/").AddNumber(geteuid()).Add("/tracerd");
    }
    // For logins that get no XDG runtime directory, as on many compute nodes.
    Add(true).Add("/tmp/tracerd-").AddNumber(geteuid());
    Add(false).Add(kSystemRuntimeDir);
  }

 private:
  FixedPath<PATH_MAX>& Add(bool personal) {
    dirs[count].personal = personal;
    return dirs[count++].path;
  }
};

// The address of the socket `name` in `dir`, which is open as `dir_fd`. An address holds 107
// bytes, so a longer path goes through the descriptor, which must then stay open while it is used.
[[gnu::cold]] inline sockaddr_un SocketAddress(const char* dir, int dir_fd, const char* name) {
  FixedPath<sizeof(sockaddr_un::sun_path)> path{};
  if (path.Add(dir).Add("/").Add(name).text[0] == '\0') {
    path = {};
    path.Add("/proc/self/fd/").AddNumber(dir_fd).Add("/").Add(name);
  }
  sockaddr_un address{.sun_family = AF_UNIX};
  memcpy(address.sun_path, path.text, sizeof(path.text));
  return address;
}

}  // namespace tracer::abi

#endif  // CLIENT_ABI_SOCKET_H_
