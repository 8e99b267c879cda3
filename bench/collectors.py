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
from dataclasses import dataclass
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
    def cpu_ns_per_event(self) -> float:
        return (self.cpu + self.collector_cpu) / self.events * 1e9


def cpu_seconds(pid: int) -> float:
    return time.clock_gettime(~pid << 3 | 2)  # what clock_getcpuclockid() gives on Linux


def directory_bytes(directory: Path) -> int:
    return sum(path.stat().st_size for path in directory.rglob("*") if path.is_file())


class Collector:
    def __init__(self, workload: Path, **how_to_start: Any) -> None:
        self.workload = workload
        self.how_to_start = how_to_start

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

    def emit(self, *arguments: object) -> Run:
        return Run(**json.loads(self.output(self.workload, *arguments)))


class Tracer(Collector):
    def __init__(self, home: Path) -> None:
        environment = {**os.environ, "TRACER_RUNTIME_DIR": str(home / "run")}
        environment["TRACER_RING_SIZE"] = str(BUFFER_BYTES)
        super().__init__(BUILT / "bench/with_tracer", env=environment)
        self.data = home / "data"
        self.home = home
        self.tracectl = BUILT / "dist/bin/tracectl"
        self.stored = self.dropped = 0
        self.pid = 0

    @contextmanager
    def running(self) -> Iterator[None]:
        command = [str(BUILT / "dist/bin/tracerd"), "--data-dir", str(self.data)]
        with subprocess.Popen(command, stderr=subprocess.PIPE, **self.how_to_start) as daemon:
            assert daemon.stderr is not None
            daemon.stderr.readline()
            self.pid = daemon.pid
            try:
                yield
            finally:
                daemon.terminate()

    @contextmanager
    def session(self) -> Iterator[None]:
        self.output(self.tracectl, "start", "--max-size", 0)
        yield
        totals = json.loads(self.output(self.tracectl, "stop", "--json"))
        if totals["records"] == 0:
            raise SystemExit("bench: nothing was recorded")
        self.stored += totals["records"]
        self.dropped += totals["dropped"]
        if totals["dropped"]:
            print(f"The next row dropped {totals['dropped']:,} records.")
        self.output(self.tracectl, "delete", "default")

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
            text, run.read_wall = self.timed_output(self.tracectl, "stats", "--json", self.data)
        spans = sum(row["count"] for row in json.loads(text)["rows"])
        if run.stored + run.dropped != run.events or (
            run.dropped == 0 and spans != run.stored - info["events"]
        ):
            raise SystemExit(f"bench: the trace does not add up: {run}, {spans} spans")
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
        super().__init__(Path(shutil.copy(BUILT / "bench/with_lttng", home)), cwd=home, **how)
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

    def record(self, *arguments: object, read_back: bool = False, as_text: bool = False) -> Run:
        def lttng(words: str) -> str:
            return self.output("lttng", "--no-sessiond", *words.split())

        # It has a buffer for each processor, in a power of two of parts.
        part = 1 << (BUFFER_BYTES // 4 // (os.cpu_count() or 1)).bit_length() - 1
        lttng("create bench --output data")
        lttng(f"enable-channel --userspace --subbuf-size {part} --num-subbuf 4 channel")
        lttng("add-context --userspace --type vpid --type vtid")
        lttng("enable-event --userspace --channel channel bench:*")
        lttng("start")
        before = self.daemons_cpu()
        run = self.emit(*arguments)
        lttng("stop")
        run.collector_cpu = self.daemons_cpu() - before
        run.dropped = int(re.findall(r"Discarded events: *(\d+)", lttng("list bench"))[0])
        run.stored = run.events - run.dropped
        lttng("destroy")
        run.bytes = directory_bytes(self.data)
        if as_text:
            run.text_wall = self.timed_output("babeltrace2", self.data, "--output", os.devnull)[1]
        if read_back:
            counter = ["--component", "sink.utils.counter", "--params", "step=+0"]
            text, run.read_wall = self.timed_output("babeltrace2", self.data, *counter)
            run.stored = int(re.findall(r"(\d+) Event messages", text)[0])
        shutil.rmtree(self.data)
        return run
