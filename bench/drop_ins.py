"""The libraries that stand in for Atrace's, omnitrace's and ODLA's."""

import json

from collectors import BUILT, Lttng, Run, Tracer
from report import Report, median_pair


def measure(report: Report, tracer: Tracer, _lttng: Lttng, _seed: int) -> None:
    def recorded(workload: str) -> float:
        no_file = {"OMNITRACE_TRACE": "off"}
        run = tracer.record("bursts", 0.5, workload=workload, env=no_file)
        return run.own_ns_per_event

    def odla(what: str) -> float:
        return Run(**json.loads(tracer.output(BUILT / "bench/odla_workload", what))).ns_per_event

    with tracer.running():
        for name, cost in {
            "omnitrace push or pop (ns)": lambda: recorded("with_omnitrace"),
            "Atrace submit of 64 bytes (ns)": lambda: recorded("with_atrace"),
            "event under ODLA's profiler (ns)": lambda: odla("spans"),
        }.items():
            report.ratio(name, median_pair(cost, tracer.clock_ns), "clock read", "<= 3 x")
        pair = median_pair(
            lambda: odla("profiles") / 1e6,
            lambda: tracer.timed_output(tracer.tracectl, "status")[1] * 1e3,
        )
        report.ratio("ODLA start, stop and retrieve (ms)", pair, "tracectl status")
