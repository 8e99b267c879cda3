"""Every way to emit from C, C++ and Python, beside LTTng's way to record the same."""

import json
import sys
from pathlib import Path

from collectors import BUILT, Lttng, Tracer
from report import Report

BURSTS = 250
RATE = 4_000_000

# The title, the program, and its way and size.
WAYS = [
    ("C macros", "paced", "c", 1),
    ("C macros in a shared library", "paced_shared", "c", 1),
    ("C++ scope", "paced", "scope", 1),
    ("C++ scope in a shared library", "paced_shared", "scope", 1),
    ("C functions", "paced_shared", "function", 1),
    ("instant", "paced_shared", "instant", 1),
    ("1 argument", "paced_shared", "one", 1),
    ("4 arguments", "paced_shared", "four", 1),
    ("a string of 32 bytes", "paced_shared", "string", 1),
    ("run-time names, 64", "paced_shared", "names", 64),
    ("counter", "paced_shared", "counter", 1),
    ("asynchronous span", "paced_shared", "async", 1),
    ("launch and completion", "paced_shared", "kernel", 1),
]

PYTHON = [
    ("span", "with tracerd.span('bench', 'span'): pass", "with Empty(): pass", "<= 1.5 x"),
    ("span, both made once", "with kept_span: pass", "with kept_empty: pass", "<= 1.5 x"),
    ("span, first in its function", "with_span()", "with_empty()", "<= 1.5 x"),
    ("span, 1 argument", "with tracerd.span('bench', 's', n=1): pass", "with Empty(): pass", ""),
    ("decorator", "decorated()", "with_empty()", ""),
    ("instant", "tracerd.instant('bench', 'mark')", "with Empty(): pass", ""),
    ("counter", "tracerd.counter('bench', 'level', 0.5)", "with Empty(): pass", ""),
]


def measure(report: Report, tracer: Tracer, lttng: Lttng, _seed: int) -> None:
    tails = []
    with tracer.running(), lttng.running():
        for title, program, way, size in WAYS:
            arguments = (way, BURSTS, RATE, size)
            runs = [
                (
                    tracer.record(*arguments, workload=program),
                    lttng.record(*arguments, workload="paced_lttng"),
                )
                for _ in range(3)
            ]
            ours, theirs = sorted(runs, key=lambda pair: pair[0].cpu / pair[1].cpu)[1]
            costs = (ours.own_ns_per_event, theirs.own_ns_per_event)
            report.ratio(f"{title} (ns)", costs, "LTTng", "<= 0.25 x")
            report.bars.append((title, costs))
            tails.append(
                [title, *ours.percentiles, *theirs.percentiles, ours.collector_ns_per_event]
            )

        env = {"PYTHONPATH": str(BUILT / "dist/lib/python")}
        for title, statement, baseline, target in PYTHON:
            with tracer.session():
                script = Path(__file__).with_name("python_workload.py")
                pair = json.loads(
                    tracer.output(sys.executable, "-B", script, statement, baseline, env=env)
                )
            report.ratio(f"Python {title} (ns)", pair, "empty with", target)
    report.table(
        [
            "One turn and a clock read (ns)",
            "p50",
            "p99",
            "p99.99",
            "LTTng p50",
            "p99",
            "p99.99",
            "Daemon, a record",
        ],
        tails,
    )
