"""Times tracer beside LTTng and prints the ratios. Exits with 1 if a target is missed."""

import random
import sys
import tempfile
from collections.abc import Callable
from pathlib import Path

from collectors import Lttng, Run, Tracer

REPEATS = 5


def median_ratio(measure: Callable[[], Run], baseline: Callable[[], Run]) -> tuple[float, float]:
    """The times an event of the middle one of several pairs, each run back to back."""
    pairs = [(measure().ns_per_event, baseline().ns_per_event) for _ in range(REPEATS)]
    return sorted(pairs, key=lambda pair: pair[0] / pair[1])[REPEATS // 2]


class Report:
    def __init__(self) -> None:
        self.missed = 0
        print(f"{'measure':<40}{'tracer':>10}{'baseline':>10}  {'':<12}{'result':>8}  target")

    def row(self, what: str, times: tuple[float, float], of: str, result: float, target: str) -> None:
        comparison, limit = target.split()[:2]
        met = result <= float(limit) if comparison == "<=" else result >= float(limit)
        self.missed += not met
        figures = f"{times[0]:>10.2f}{times[1]:>10.2f}  {of:<12}{result:>8.2f}"
        print(f"{what:<40}{figures}  {target}{'' if met else '  MISSED'}", flush=True)

    def ratio(self, what: str, times: tuple[float, float], of: str, target: str) -> None:
        self.row(what, times, of, times[0] / times[1], target)


def measure(tracer: Tracer, lttng: Lttng, seed: int) -> Report:
    def clock() -> Run:
        return tracer.emit("clock", 0.3)

    def idle() -> Run:
        return tracer.emit("tight", 0.3)

    runs: list[Run] = []

    def record(*arguments: object) -> Run:
        runs.append(tracer.record(*arguments))
        return runs[-1]

    report = Report()
    report.ratio("event, no daemon (ns)", median_ratio(idle, clock), "clock read", "<= 0.2 x")
    with tracer.running(), lttng.running():
        report.ratio("event, not recording (ns)", median_ratio(idle, clock), "clock read", "<= 0.1 x")
        times = median_ratio(lambda: record("tight", 0.5), clock)
        report.ratio("event, recording (ns)", times, "clock read", "<= 1.2 x")

        ours, theirs = record("tight", 10), lttng.record("tight", 10)
        cpu = (ours.cpu_ns_per_event, theirs.cpu_ns_per_event)
        report.row("CPU an event, with collector (ns)", cpu, "LTTng", cpu[1] / cpu[0], ">= 6 x less")
        rates = (ours.stored / ours.wall / 1e6, theirs.stored / theirs.wall / 1e6)
        report.ratio("one thread for 10 s (M events/s)", rates, "LTTng", ">= 7 x")
        sizes = (ours.bytes / ours.stored, theirs.bytes / theirs.stored)
        report.row("bytes an event, tight loop", sizes, "LTTng", sizes[0], "<= 0.8")

        ours, theirs = record("varied", 5, seed), lttng.record("varied", 5, seed, read_back=True)
        sizes = (ours.bytes / ours.stored, theirs.bytes / theirs.stored)
        report.row("bytes an event, varied", sizes, "LTTng", sizes[0], "<= 2.5")
        rates = (ours.stored / ours.read_wall / 1e6, theirs.stored / theirs.read_wall / 1e6)
        report.ratio("statistics, varied (M events/s)", rates, "Babeltrace 2", ">= 40 x")
    dropped = sum(run.dropped for run in runs)
    report.missed += dropped != 0
    print(f"\nOf {sum(run.events for run in runs):,} events, read back, {dropped:,} were dropped.")
    return report


def main() -> int:
    seed = random.randrange(1 << 32)
    # Not /tmp, which may be memory: the daemons are to write to a disk.
    with tempfile.TemporaryDirectory(prefix="tracer-bench-", dir="/var/tmp") as directory:
        home = Path(directory)
        home.chmod(0o755)
        report = measure(Tracer(home), Lttng(home / "lttng"), seed)
    print(f"Seed {seed}; {report.missed} missed.")
    return 1 if report.missed else 0


if __name__ == "__main__":
    sys.exit(main())
