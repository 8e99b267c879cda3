"""Each answer and export on 100 million varied events, beside Babeltrace 2."""

import json
import os
import subprocess
import time
from pathlib import Path

from collectors import BUILT, Lttng, Tracer
from report import Report

EVENTS = 100_000_000
RANKS = 2


def run(tracer: Tracer, *arguments: object) -> tuple[float, float]:
    """Seconds, and the most memory in MiB."""
    start = time.perf_counter()
    command = [str(word) for word in (tracer.tracectl, *arguments)]
    quiet = [(os.POSIX_SPAWN_OPEN, fd, os.devnull, os.O_WRONLY, 0) for fd in (1, 2)]
    _, status, usage = os.wait4(
        os.posix_spawn(command[0], command, os.environ, file_actions=quiet), 0
    )
    if os.waitstatus_to_exitcode(status) != 0:
        raise SystemExit(f"bench: {command} failed")
    return time.perf_counter() - start, usage.ru_maxrss / 1024


def record_ranks(tracer: Tracer, events: int, seed: int, trace: Path) -> None:
    """Two ranks, which launch a kernel for every 100 events."""
    for rank in range(RANKS):
        env = {"TRACER_RANK": str(rank)}
        tracer.output(BUILT / "bench/with_tracer", "job", events // RANKS, seed + rank, env=env)
    tracer.output(tracer.tracectl, "save", "--force", "-o", trace)


def tail_delay_ms(tracer: Tracer) -> float:
    """The longest of 20."""
    with tracer.running(), tracer.session():
        tail = tracer.start(tracer.tracectl, "tail", "--limit=20", "--json", stderr=subprocess.PIPE)
        program = tracer.start(BUILT / "tests/programs/puppet", stdin=subprocess.PIPE)
        assert tail.stderr and tail.stdout and program.stdin
        tail.stderr.readline()
        delays = []
        for _ in range(20):
            sent = time.perf_counter()
            program.stdin.write(b"instant bench now\n")
            tail.stdout.readline()
            delays.append(time.perf_counter() - sent)
        program.communicate()
        tail.communicate()
    return max(delays) * 1e3


def measure(report: Report, tracer: Tracer, lttng: Lttng, seed: int) -> None:
    with lttng.running():
        theirs = lttng.record("varied", 2, seed, read_back=True, as_text=True)
    counting = theirs.stored / theirs.read_wall / 1e6
    printing = theirs.stored / theirs.text_wall / 1e6
    trace = tracer.home / "varied.trace"
    with tracer.running(), tracer.session():
        record_ranks(tracer, EVENTS, seed, trace)
    info = json.loads(tracer.output(tracer.tracectl, "info", trace, "--json"))
    records, middle = info["records"], f"+{info['to_ns'] // 2}ns"
    most_mib = 0.0

    def row(
        what: str, command: list[object], target: str, baseline: float = counting, sources: int = 1
    ) -> None:
        nonlocal most_mib
        seconds, mib = run(tracer, command[0], *[trace] * sources, *command[1:])
        most_mib = max(most_mib, mib)
        of = "Babeltrace 2" if baseline == counting else "its text"
        report.ratio(
            f"{what} (M events/s)", (sources * records / seconds / 1e6, baseline), of, target
        )

    row("stats", ["stats"], ">= 40 x")
    row("stats --by thread --slowest 3", ["stats", "--by", "thread", "--slowest", 3], ">= 20 x")
    row("idle", ["idle"], ">= 20 x")
    row("pending --at", ["pending", "--at", middle], ">= 20 x")
    row("ranks", ["ranks", "--name", "span 11"], ">= 20 x")
    row("diff", ["diff"], ">= 20 x", sources=2)
    row("report", ["report", "-o", tracer.home / "x.html"], ">= 20 x")
    row("sql, a sum by name", ["sql", "SELECT sum(dur_ns) FROM spans WHERE name = 'span 11'"], "")
    for ending, target, baseline in (
        ("pftrace", ">= 5 x", counting),
        ("json", ">= 5 x", printing),
        ("csv", "", printing),
        ("folded", "", printing),
    ):
        output = tracer.home / f"x.{ending}"
        row(f"export to .{ending}", ["convert", "-o", output], target, baseline)
        output.unlink()
    report.figure("the most memory of those (MiB)", most_mib, "<= 256")
    report.figure("tail, longest delay (ms)", tail_delay_ms(tracer), "<= 200")
