"""A channel to the daemon, for the stubs in `tracerd.v1`."""

import os
import socket

try:
    import grpc
except ImportError as error:
    raise ImportError("tracerd.api needs grpcio and protobuf: install tracerd[api]") from error


def connect(runtime_dir: str | os.PathLike[str] | None = None) -> grpc.Channel:
    """Without `runtime_dir`, looks where traced programs and tracectl look."""
    uid = os.geteuid()
    chosen = runtime_dir or os.environ.get("TRACER_RUNTIME_DIR")
    personal = [f"{os.environ.get('XDG_RUNTIME_DIR') or f'/run/user/{uid}'}/tracerd"]
    personal.append(f"/tmp/tracerd-{uid}")
    directories = [os.fspath(chosen)] if chosen else [*personal, "/run/tracerd"]
    for directory in directories:
        path = os.path.abspath(f"{directory}/control.sock")
        with socket.socket(socket.AF_UNIX) as probe:
            listens = probe.connect_ex(path) == 0
        # Anyone can make a directory in /tmp.
        if listens and (directory not in personal or os.stat(path).st_uid in (0, uid)):
            return grpc.insecure_channel(f"unix:{path}")
    raise ConnectionError(f"no tracerd that you may use runs in {' or '.join(directories)}")
