#include "daemon/endpoints.h"

#include <fcntl.h>
#include <sys/stat.h>
#include <systemd/sd-daemon.h>

#include "client/abi/socket.h"

namespace tracer::daemon {
namespace {

Endpoints Inherit() {
  Endpoints endpoints;
  std::multimap<std::string, Fd> stored;
  char** names = nullptr;
  const int count = sd_listen_fds_with_names(/*unset_environment=*/1, &names);
  for (int i = 0; i < count; ++i) {
    Fd fd(SD_LISTEN_FDS_START + i);
    fcntl(fd.get(), F_SETFL, fcntl(fd.get(), F_GETFL) | O_NONBLOCK);
    if (sd_is_socket(fd.get(), AF_UNIX, SOCK_SEQPACKET, /*listening=*/1) > 0) {
      endpoints.clients = std::move(fd);
    } else if (sd_is_socket(fd.get(), AF_UNIX, SOCK_STREAM, /*listening=*/1) > 0) {
      endpoints.control = std::move(fd);
    } else {
      stored.emplace(names[i], std::move(fd));
    }
    free(names[i]);
  }
  free(names);
  if (endpoints.clients.valid()) endpoints.store = {endpoints.clients.get(), std::move(stored)};
  return endpoints;
}

}  // namespace

absl::StatusOr<Endpoints> Endpoints::Open(const Options& options) {
  Endpoints endpoints = Inherit();
  const std::string& directory = options.runtime_dir;
  if (!endpoints.clients.valid()) {
    unlink(absl::StrCat(directory, "/", abi::kNoticeFile).c_str());  // a dead daemon's
    ASSIGN_OR_RETURN(endpoints.clients,
                     Listen(directory, abi::kClientSocket, SOCK_SEQPACKET, 0666));
    endpoints.own_files = {abi::kClientSocket, abi::kNoticeFile};
  }
  if (endpoints.control.valid()) {
    if (options.group)
      endpoints.problem = "group is ignored: under systemd, the socket's SocketGroup= decides.";
    return endpoints;
  }
  ASSIGN_OR_RETURN(endpoints.control, Listen(directory, abi::kControlSocket, SOCK_STREAM, 0600));
  endpoints.own_files.push_back(abi::kControlSocket);
  const std::string path = absl::StrCat(directory, "/", abi::kControlSocket);
  if (options.group &&
      (chown(path.c_str(), -1, *options.group) != 0 || chmod(path.c_str(), 0660) != 0)) {
    return ErrnoError("cannot give ", path, " to the group");
  }
  return endpoints;
}

}  // namespace tracer::daemon
