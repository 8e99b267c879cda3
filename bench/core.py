"""The cost of an event, from the macro to the disk and back, beside LTTng."""

from collectors import Lttng, Tracer
from report import Report, median_pair


def measure(report: Report, tracer: Tracer, lttng: Lttng, seed: int) -> None:
    def idle() -> float:
        return tracer.emit("tight", 0.3).ns_per_event

    report.ratio(
        "event, no daemon (ns)", median_pair(idle, tracer.clock_ns), "clock read", "<= 0.2 x"
    )
    with tracer.running(), lttng.running():
        report.ratio(
            "event, not recording (ns)",
            median_pair(idle, tracer.clock_ns),
            "clock read",
            "<= 0.1 x",
        )
        pair = median_pair(lambda: tracer.record("tight", 0.5).ns_per_event, tracer.clock_ns)
        report.ratio("event, recording (ns)", pair, "clock read", "<= 1.2 x")

        ours, theirs = tracer.record("tight", 10), lttng.record("tight", 10)
        cpu = (ours.cpu_ns_per_event, theirs.cpu_ns_per_event)
        report.row(
            "CPU an event, with collector (ns)", cpu, "LTTng", cpu[1] / cpu[0], ">= 6 x less"
        )
        rates = (ours.stored / ours.wall / 1e6, theirs.stored / theirs.wall / 1e6)
        report.ratio("one thread for 10 s (M events/s)", rates, "LTTng", ">= 7 x")
        sizes = (ours.bytes / ours.stored, theirs.bytes / theirs.stored)
        report.row("bytes an event, tight loop", sizes, "LTTng", sizes[0], "<= 0.8")

        ours, theirs = tracer.record("varied", 5, seed), lttng.record(
            "varied", 5, seed, read_back=True
        )
        sizes = (ours.bytes / ours.stored, theirs.bytes / theirs.stored)
        report.row("bytes an event, varied", sizes, "LTTng", sizes[0], "<= 2.5")
        rates = (ours.stored / ours.read_wall / 1e6, theirs.stored / theirs.read_wall / 1e6)
        report.ratio("statistics, varied (M events/s)", rates, "Babeltrace 2", ">= 40 x")
