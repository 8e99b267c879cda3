"""What starting a program or a command costs, beside LTTng."""

import statistics
from collections.abc import Callable

from collectors import BUILT, Lttng, Tracer
from report import Report


def medians_ms(rounds: int, one_round: Callable[[], list[float]]) -> list[float]:
    return [
        statistics.median(column) * 1e3 for column in zip(*(one_round() for _ in range(rounds)))
    ]


def commands(report: Report, tracer: Tracer, lttng: Lttng) -> None:
    def ours() -> list[float]:
        times = [tracer.timed(tracer.tracectl, verb) for verb in ("start", "status", "stop")]
        tracer.output(tracer.tracectl, "delete", "default")
        output = tracer.home / "true.trace"
        return [
            *times,
            tracer.timed(tracer.tracectl, "run", "-o", output, "--", "true", statuses=(125,)),
        ]

    def theirs() -> list[float]:
        def timed(words: str) -> float:
            return lttng.timed("lttng", "--no-sessiond", *words.split())

        create = timed("create bench --output data")
        timed("enable-event --userspace bench:*")
        start, status, stop, destroy = map(timed, ("start", "status", "stop", "destroy"))
        return [start, status, stop, create + start + stop + destroy]

    times = medians_ms(21, lambda: ours() + theirs())
    for index, verb in enumerate(("start", "status", "stop")):
        report.ratio(
            f"tracectl {verb} (ms)", (times[index], times[index + 4]), f"lttng {verb}", "<= 2 x"
        )
    report.ratio("tracectl run -- true (ms)", (times[3], times[7]), "LTTng's four", "<= 0.5 x")


def process_start(report: Report, tracer: Tracer, lttng: Lttng) -> None:
    with tracer.session(), lttng.session():
        plain, static, shared, its_plain, its = medians_ms(
            201,
            lambda: [
                tracer.timed(BUILT / f"bench/once_{name}") for name in ("plain", "tracer", "shared")
            ]
            + [lttng.timed(lttng.program(f"once_{name}")) for name in ("plain", "lttng")],
        )
    for title, time in (("static", static), ("shared", shared)):
        pair = (time - plain, its - its_plain)
        report.ratio(f"added to a process's start, {title} (ms)", pair, "LTTng", "<= 0.1 x")


def measure(report: Report, tracer: Tracer, lttng: Lttng, _seed: int) -> None:
    with tracer.running(), lttng.running():
        commands(report, tracer, lttng)
        process_start(report, tracer, lttng)
    stripped = tracer.home / "stripped.so"
    tracer.output("strip", BUILT / "dist/lib/libtracer.so.1", "-o", stripped)
    report.figure("client library, stripped (kB)", stripped.stat().st_size / 1000, "<= 48")
