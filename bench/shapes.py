"""Many threads, processes, names, levels, sessions and kernels: the cost to program and daemon."""

import json
import subprocess
import time

from collectors import BUILT, Lttng, Run, Tracer, cpu_seconds, memory_mib
from report import Report

RATE = 12_000_000
BURSTS = 2000

# The way, and its size, threads and processes. Each is compared with the first of its way.
SHAPES = {
    "1 thread": ("nest", 1, 1, 1),
    "2 threads": ("nest", 1, 2, 1),
    "64 threads": ("nest", 1, 64, 1),
    "100 threads": ("nest", 1, 100, 1),
    "1,000 threads": ("nest", 1, 1000, 1),
    "20 processes": ("nest", 1, 1, 20),
    "200 processes": ("nest", 1, 1, 200),
    "500 levels": ("nest", 500, 1, 1),
    "1 name": ("names", 1, 1, 1),
    "10,000 names": ("names", 10_000, 1, 1),
    "100,000 names": ("names", 100_000, 1, 1),
}
TENFOLD = [
    ("1,000 threads", "100 threads"),
    ("200 processes", "20 processes"),
    ("100,000 names", "10,000 names"),
]


def shapes(report: Report, tracer: Tracer) -> None:
    runs: dict[str, Run] = {}
    simplest: dict[str, str] = {}
    rows = []
    for title, (way, *shape) in SHAPES.items():
        with tracer.running():
            bursts, rate = (BURSTS // 4, RATE // 4) if way == "names" else (BURSTS, RATE)
            run = runs[title] = tracer.record(way, bursts, rate, *shape, workload="paced")
            rows.append(
                [
                    title,
                    run.collector_ns_per_event,
                    memory_mib(tracer.pid, "VmHWM"),
                    run.bytes / run.stored,
                    run.read_wall / run.stored * 1e9,
                ]
            )
        if (base := simplest.setdefault(way, title)) != title:
            pair = (run.own_ns_per_event, runs[base].own_ns_per_event)
            report.ratio(f"{title}, program's CPU an event (ns)", pair, base, "<= 2 x")
    with tracer.running(), tracer.session("b"), tracer.session("c"), tracer.session("d"):
        run = tracer.record("nest", BURSTS // 2, RATE, 1, 1, workload="paced")
        rows.append(
            [
                "4 sessions",
                run.collector_ns_per_event,
                memory_mib(tracer.pid, "VmHWM"),
                run.bytes / run.stored / 4,
                run.read_wall / run.stored * 1e9,
            ]
        )
    pair = (run.own_ns_per_event, runs["1 thread"].own_ns_per_event)
    report.ratio("4 sessions, program's CPU an event (ns)", pair, "1 session", "<= 2 x")
    for large, small in TENFOLD:
        pair = (runs[large].cpu_ns_per_event, runs[small].cpu_ns_per_event)
        report.ratio(f"{large}, CPU with collector (ns)", pair, small, "<= 10 x")
    report.table(
        [
            "Shape",
            "Daemon (ns an event)",
            "Its peak, with rings (MiB)",
            "Bytes an event",
            "stats (ns an event)",
        ],
        rows,
    )


def kernels(report: Report, tracer: Tracer, lttng: Lttng) -> None:
    ours = tracer.record("kernel", 1000, 9_000_000, 1, 1, workload="paced")
    theirs = lttng.record("tight", 2)
    rates = (ours.stored / 3 / ours.collector_cpu / 1e6, theirs.stored / theirs.wall / 1e6)
    report.ratio("kernels ingested (M a second of CPU)", rates, "LTTng's events", ">= 1 x")


def reads_under_load(report: Report, tracer: Tracer) -> None:
    """Of a large session, while another records at half the top rate."""
    with tracer.session("large"):
        top = tracer.emit("tight", 1)
        tracer.output(tracer.tracectl, "stop", "large")
        half = int(top.events / top.wall / 2)
        reads: dict[str, list[object]] = {
            "save": ["save", "large", "-f", "-o", tracer.home / "x.pftrace"],
            "query": ["query", "large", "--json", "--limit", 3_000_000],
            "stats": ["stats", "large"],
        }
        for title, read in reads.items():
            alone = tracer.timed(tracer.tracectl, *read)
            with tracer.session(), tracer.start(
                BUILT / "bench/paced", "scope", 10**7, half, 1, 1
            ) as load:
                loaded = tracer.timed(tracer.tracectl, *read)
                load.terminate()
                dropped = json.loads(tracer.output(tracer.tracectl, "stop", "--json"))["dropped"]
            report.ratio(f"{title} during half the top rate (s)", (loaded, alone), "alone")
            report.figure("records dropped meanwhile", dropped, "<= 0")
        (tracer.home / "x.pftrace").unlink()


def at_rest(report: Report, tracer: Tracer) -> None:
    with tracer.session():
        programs = [
            tracer.start(BUILT / "tests/programs/puppet", stdin=subprocess.PIPE) for _ in range(200)
        ]
        for program in programs:
            assert program.stdin and program.stdout
            program.stdin.write(b"spans 1\n")
            program.stdout.readline()
        tracer.output(tracer.tracectl, "status")
        before, seconds = cpu_seconds(tracer.pid), 5
        time.sleep(seconds)
        share = (cpu_seconds(tracer.pid) - before) / seconds
        report.figure("daemon with 200 idle processes (% of a core)", share * 100, "<= 0.5")
        own = memory_mib(tracer.pid, "VmRSS") - memory_mib(tracer.pid, "RssShmem")
        report.figure("its memory, rings aside (MiB)", own, "<= 64")
        for program in programs:
            program.communicate()


def measure(report: Report, tracer: Tracer, lttng: Lttng, _seed: int) -> None:
    with tracer.running():
        at_rest(report, tracer)
        reads_under_load(report, tracer)
    with tracer.running(), lttng.running():
        kernels(report, tracer, lttng)
    shapes(report, tracer)
