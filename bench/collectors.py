"""Runs a workload under tracerd or under LTTng, and reads the result back."""

import json
import os
import pwd
import re
import select
import shutil
import signal
import subprocess
import time
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

BUILT = Path(__file__).resolve().parent.parent / "bazel-bin"
BUFFER_BYTES = 32 << 20


@dataclass
class Run:
    """Times are in seconds."""

    events: int
    wall: float
    cpu: float
    untimed: int = 0  # events beside those that the times are of
    percentiles: list[float] = field(default_factory=list)
    collector_cpu: float = 0
    stored: int = 0
    dropped: int = 0
    bytes: int = 0
    read_wall: float = 0
    text_wall: float = 0

    @property
    def ns_per_event(self) -> float:
        return self.wall / self.events * 1e9

    @property
    def own_ns_per_event(self) -> float:
        return self.cpu / self.events * 1e9

    @property
    def collector_ns_per_event(self) -> float:
        return self.collector_cpu / (self.events + self.untimed) * 1e9

    @property
    def cpu_ns_per_event(self) -> float:
        return self.own_ns_per_event + self.collector_ns_per_event


def memory_mib(pid: int, kind: str) -> float:
    return int(re.findall(rf"{kind}:\s*(\d+)", Path(f"/proc/{pid}/status").read_text())[0]) / 1024


def cpu_seconds(pid: int) -> float:
    return time.clock_gettime(~pid << 3 | 2)  # what clock_getcpuclockid() gives on Linux


def directory_bytes(directory: Path) -> int:
    return sum(path.stat().st_size for path in directory.rglob("*") if path.is_file())


class Collector:
    def __init__(self, **how_to_start: Any) -> None:
        self.how_to_start = how_to_start

    def start(self, *command: object, **options: Any) -> "subprocess.Popen[bytes]":
        options = {"bufsize": 0, "stdout": subprocess.PIPE} | options | self.how_to_start
        return subprocess.Popen([str(word) for word in command], **options)

    def timed(self, *command: object, statuses: tuple[int, ...] = (0,)) -> float:
        """Seconds, with the output thrown away."""
        start = time.perf_counter()
        ended = self.start(*command, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL).wait()
        if ended not in statuses:
            raise SystemExit(f"bench: {command} ended with {ended}")
        return time.perf_counter() - start

    def output(self, *command: object, env: dict[str, str] | None = None) -> str:
        how = self.how_to_start | {"env": self.how_to_start["env"] | (env or {})}
        result = subprocess.run(
            [str(word) for word in command], capture_output=True, text=True, **how
        )
        if result.returncode != 0:
            raise SystemExit(f"bench: {command} failed: {result.stderr}")
        return str(result.stdout)

    def timed_output(self, *command: object) -> tuple[str, float]:
        start = time.perf_counter()
        return self.output(*command), time.perf_counter() - start


class Tracer(Collector):
    def __init__(self, home: Path) -> None:
        environment = {**os.environ, "TRACER_RUNTIME_DIR": str(home / "run")}
        environment["TRACER_RING_SIZE"] = str(BUFFER_BYTES)
        super().__init__(env=environment)
        self.data = home / "data"
        self.home = home
        self.tracectl = BUILT / "dist/bin/tracectl"
        self.stored = self.dropped = 0
        self.pid = 0

    @contextmanager
    def running(self) -> Iterator[None]:
        command = [str(BUILT / "dist/bin/tracerd"), "--data-dir", str(self.data)]
        with self.start(*command, stderr=subprocess.PIPE) as daemon:
            assert daemon.stderr is not None
            daemon.stderr.readline()
            self.pid = daemon.pid
            try:
                yield
            finally:
                daemon.terminate()
                daemon.communicate()

    @contextmanager
    def session(self, name: str = "default") -> Iterator[None]:
        self.output(self.tracectl, "start", name, "--max-size", 0)
        yield
        totals = json.loads(self.output(self.tracectl, "stop", name, "--json"))
        if totals["records"] == 0:
            raise SystemExit("bench: nothing was recorded")
        self.stored += totals["records"]
        self.dropped += totals["dropped"]
        if totals["dropped"]:
            print(f"The next row dropped {totals['dropped']:,} records.")
        self.output(self.tracectl, "delete", name)

    def emit(self, *arguments: object) -> Run:
        return Run(**json.loads(self.output(BUILT / "bench/with_tracer", *arguments)))

    def clock_ns(self) -> float:
        return self.emit("clock", 0.3).ns_per_event

    def record(
        self, *arguments: object, workload: str = "with_tracer", env: dict[str, str] | None = None
    ) -> Run:
        with self.session():
            before = cpu_seconds(self.pid)
            run = Run(**json.loads(self.output(BUILT / "bench" / workload, *arguments, env=env)))
            self.output(self.tracectl, "stop")
            run.collector_cpu = cpu_seconds(self.pid) - before
            run.bytes = directory_bytes(self.data)
            info = json.loads(self.output(self.tracectl, "info", "--json"))
            run.stored, run.dropped = info["records"], info["dropped"]
            source = self.data / "sessions/default"
            text, run.read_wall = self.timed_output(self.tracectl, "stats", "--json", source)
        counted = sum(row["count"] for row in json.loads(text)["rows"])
        spans = run.stored - info["events"]  # each is two records and one event
        work = sum(device["events"] - device["impossible"] for device in info["devices"])
        if run.stored + run.dropped != run.events + run.untimed or (
            run.dropped == 0 and counted != spans + work
        ):
            raise SystemExit(f"bench: the trace does not add up: {run}, {counted} counted")
        return run


class Lttng(Collector):
    def __init__(self, home: Path) -> None:
        home.mkdir()
        self.data = home / "data"
        how: dict[str, Any] = {"env": {**os.environ, "LTTNG_HOME": str(home), "HOME": str(home)}}
        # Root's session daemon is the whole system's, and this one is to be private.
        if os.geteuid() == 0:
            nobody = pwd.getpwnam("nobody")
            os.chown(home, nobody.pw_uid, nobody.pw_gid)
            how |= {"user": nobody.pw_uid, "group": nobody.pw_gid, "extra_groups": []}
        super().__init__(cwd=home, **how)
        self.pid = 0

    @contextmanager
    def running(self) -> Iterator[None]:
        self.output("lttng-sessiond", "--daemonize", "--no-kernel")
        self.pid = int((self.data.parent / ".lttng/lttng-sessiond.pid").read_text())
        pidfd = os.pidfd_open(self.pid)
        try:
            yield
        finally:
            signal.pidfd_send_signal(pidfd, signal.SIGTERM)
            select.select([pidfd], [], [])

    def daemons_cpu(self) -> float:
        tasks = Path(f"/proc/{self.pid}/task").glob("*/children")
        consumers = [int(pid) for task in tasks for pid in task.read_text().split()]
        return sum(cpu_seconds(pid) for pid in [self.pid, *consumers])

    def program(self, name: str) -> Path:
        """A copy that its user may run."""
        copy = self.data.parent / name
        return copy if copy.exists() else Path(shutil.copy(BUILT / "bench" / name, copy))

    def command(self, words: str) -> str:
        return self.output("lttng", "--no-sessiond", *words.split())

    @contextmanager
    def session(self) -> Iterator[None]:
        # It has a buffer for each processor, in a power of two of parts.
        part = 1 << (BUFFER_BYTES // 4 // (os.cpu_count() or 1)).bit_length() - 1
        shutil.rmtree(self.data, ignore_errors=True)
        self.command("create bench --output data")
        self.command(f"enable-channel --userspace --subbuf-size {part} --num-subbuf 4 channel")
        self.command("add-context --userspace --type vpid --type vtid")
        self.command("enable-event --userspace --channel channel bench:*")
        self.command("start")
        yield
        self.command("destroy")

    def record(
        self,
        *arguments: object,
        workload: str = "with_lttng",
        read_back: bool = False,
        as_text: bool = False,
    ) -> Run:
        with self.session():
            before = self.daemons_cpu()
            run = Run(**json.loads(self.output(self.program(workload), *arguments)))
            self.command("stop")
            run.collector_cpu = self.daemons_cpu() - before
            run.dropped = int(
                re.findall(r"Discarded events: *(\d+)", self.command("list bench"))[0]
            )
        run.stored = run.events + run.untimed - run.dropped
        run.bytes = directory_bytes(self.data)
        if as_text:
            run.text_wall = self.timed_output("babeltrace2", self.data, "--output", os.devnull)[1]
        if read_back:
            counter = ["--component", "sink.utils.counter", "--params", "step=+0"]
            text, run.read_wall = self.timed_output("babeltrace2", self.data, *counter)
            run.stored = int(re.findall(r"(\d+) Event messages", text)[0])
        shutil.rmtree(self.data)
        return run
