"""What each device adapter adds to the program that it is loaded into."""

import json
import os
import statistics
import time

from collectors import BUILT, Lttng, Run, Tracer
from report import Report, median_pair

PROGRAMS = BUILT / "tests/programs"
ROUNDS = 9


def cpu_ns(tracer: Tracer, command: list[object], env: dict[str, str]) -> float:
    """On one processor, so that waking threads on the other does not drown the difference."""
    pinned = ["taskset", "--cpu-list", max(os.sched_getaffinity(0)), *command]
    return Run(**json.loads(tracer.output(*pinned, env=env))).cpu_ns_per_event


def added_ns(
    tracer: Tracer, command: list[object], plain: dict[str, str], other: dict[str, str]
) -> list[float]:
    """The plain cost, and what is added by our idle adapter, our recording one, and `other`."""
    ours = plain | json.loads(tracer.output(tracer.tracectl, "env", "--json"))
    rounds = []
    for _ in range(ROUNDS):
        costs = [cpu_ns(tracer, command, plain), cpu_ns(tracer, command, ours)]
        with tracer.session():
            costs.append(cpu_ns(tracer, command, ours))
        costs.append(cpu_ns(tracer, command, plain | other) if other else costs[0])
        rounds.append([costs[0], *(cost - costs[0] for cost in costs[1:])])
    return [statistics.median(column) for column in zip(*rounds)]


def measure(report: Report, tracer: Tracer, _lttng: Lttng, _seed: int) -> None:
    with tracer.running():
        text = {"POCL_TRACING": "text", "POCL_TRACING_OPT": str(tracer.home / "pocl.log")}
        plain, idle, ours, theirs = added_ns(
            tracer, [BUILT / "bench/opencl_workload"], {"POCL_MAX_PTHREAD_COUNT": "1"}, text
        )
        report.ratio("OpenCL, CPU added a kernel (ns)", (ours, theirs), "PoCL's text", "<= 0.25 x")
        report.ratio("OpenCL, the same, not recording (ns)", (idle, plain), "a launch")

        ours_env = json.loads(tracer.output(tracer.tracectl, "env", "--json"))

        def clpeak(env: dict[str, str]) -> float:
            start = time.perf_counter()
            tracer.output("clpeak", "--kernel-latency", env=env)
            return (time.perf_counter() - start) * 1e3

        with tracer.session():
            pair = median_pair(lambda: clpeak(ours_env), lambda: clpeak({}), ROUNDS)
        report.ratio("clpeak --kernel-latency, traced (ms)", pair, "untraced")

        driver = {"ZE_ENABLE_ALT_DRIVERS": str(PROGRAMS / "ze_driver.so")}
        plain, idle, ours, _ = added_ns(tracer, [PROGRAMS / "ze_tour", "time"], driver, {})
        report.ratio("Level Zero, CPU added a kernel (ns)", (ours, plain), "test driver")
        report.ratio("Level Zero, the same, not recording (ns)", (idle, plain), "test driver")

        if not (PROGRAMS / "fake_cuda").exists():
            print("CUDA and NVTX are not measured: there is no CUDA toolkit.")
            return
        with tracer.session():
            cost = cpu_ns(tracer, [PROGRAMS / "fake_cuda", "time"], ours_env)
        report.ratio(
            "CUDA, CPU a kernel, without CUPTI's own (ns)", (cost, tracer.clock_ns()), "clock read"
        )
        pair = median_pair(
            lambda: tracer.record("tight", 0.5, workload="with_nvtx", env=ours_env).ns_per_event,
            lambda: tracer.record("tight", 0.5).ns_per_event,
        )
        report.ratio("NVTX push or pop (ns)", pair, "native span", "<= 2 x")
