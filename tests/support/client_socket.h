// Speaks to a daemon's client socket by hand.
#ifndef TESTS_SUPPORT_CLIENT_SOCKET_H_
#define TESTS_SUPPORT_CLIENT_SOCKET_H_

#include <vector>

#include "base/files.h"
#include "client/abi/socket.h"
#include "tests/support/scratch.h"

namespace tracer::testing {

inline Fd ConnectAsClient(const std::string& runtime_dir) {
  Fd fd(socket(AF_UNIX, SOCK_SEQPACKET, 0));
  const sockaddr_un address = abi::SocketAddress(runtime_dir.c_str(), -1, abi::kClientSocket);
  if (connect(fd.get(), reinterpret_cast<const sockaddr*>(&address), sizeof(address)) != 0)
    Must(ErrnoError("connect"));
  return fd;
}

// With up to four descriptors.
inline void Send(const Fd& socket, std::string_view message, const std::vector<int>& fds) {
  iovec data{const_cast<char*>(message.data()), message.size()};
  alignas(cmsghdr) char control[CMSG_SPACE(4 * sizeof(int))] = {};
  const size_t bytes = fds.size() * sizeof(int);
  const msghdr header{nullptr, 0, &data, 1, control, fds.empty() ? 0 : CMSG_SPACE(bytes)};
  auto* rights = reinterpret_cast<cmsghdr*>(control);
  *rights = {CMSG_LEN(bytes), SOL_SOCKET, SCM_RIGHTS};
  std::ranges::copy(fds, reinterpret_cast<int*>(CMSG_DATA(rights)));
  sendmsg(socket.get(), &header, MSG_NOSIGNAL | MSG_DONTWAIT);
}

}  // namespace tracer::testing

#endif  // TESTS_SUPPORT_CLIENT_SOCKET_H_
