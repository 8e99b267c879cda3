"""Each verb and each gRPC call on small, large and huge traces."""

import json
import os
import sys
import time
from typing import Any

from answers import record_ranks
from collectors import BUILT, Lttng, Tracer
from report import Report, median_pair

SQL = "SELECT sum(dur_ns) FROM spans WHERE name = 'span 11'"


def verbs(tracer: Tracer) -> dict[str, tuple[str, list[object]]]:
    """Each verb's gRPC call, and its arguments after the source."""

    def to(ending: str) -> list[object]:
        return ["--force", "-o", tracer.home / f"x.{ending}"]

    return {
        "info": ("GetInfo", []),
        "query": ("Query", ["--json"]),
        "stats": ("Stats", []),
        "idle": ("Idle", []),
        "pending": ("Pending", []),
        "ranks": ("Ranks", ["--name", "launch"]),
        "sql": ("Sql", [SQL]),
        "diff": ("Diff", []),
        "save": ("Save", to("trace")),
        "convert": ("", to("pftrace")),
        "report": ("", to("html")),
    }


def time_calls(tracer: Tracer) -> dict[str, float]:
    """From Python, which leaves the responses unparsed. Stops the session."""
    sys.path.append(str(BUILT / "dist/lib/python"))
    import tracerd.api
    from tracerd.v1 import answers_pb2, tracer_pb2

    api: Any = tracer_pb2
    answers: Any = answers_pb2
    scope, name = {"session": "default"}, api.SessionName(name="default")
    profile = answers.ProfileRequest(scope=scope)
    requests = {
        "Tracer/GetStatus": api.GetStatusRequest(),
        "Tracer/ListSessions": api.ListSessionsRequest(),
        "Tracer/GetInfo": api.Scope(**scope),
        "Tracer/Query": api.QueryRequest(scope=scope),
        "Tracer/Save": api.SaveRequest(scope=scope),
        "Answers/Stats": answers.StatsRequest(scope=scope),
        "Answers/Idle": answers.IdleRequest(scope=scope),
        "Answers/Pending": answers.PendingRequest(scope=scope),
        "Answers/Ranks": answers.RanksRequest(scope=scope, name="launch"),
        "Answers/Sql": answers.SqlRequest(scope=scope, statement=SQL),
        "Answers/Profile": profile,
        "Answers/Diff": answers.DiffRequest(base=profile, changed=profile),
        "Answers/Top": answers.TopRequest(scope=scope, last_ns=10**9),
        "Tracer/TakeSnapshot": api.TakeSnapshotRequest(scope=scope, name="kept"),
        "Tracer/DeleteSnapshot": api.SessionName(name="kept"),
        "Tracer/StopSession": name,
        "Tracer/StartSession": api.StartSessionRequest(name="other"),
    }
    times = {}
    with tracerd.api.connect(tracer.home / "run") as channel:

        def call(method: str, request: Any) -> None:
            start = time.perf_counter()
            for _ in channel.unary_stream(f"/tracer.v1.{method}")(request.SerializeToString()):
                pass
            times[method.split("/")[1]] = time.perf_counter() - start

        call("Tracer/GetStatus", requests["Tracer/GetStatus"])
        for method, request in requests.items():
            call(method, request)
        call("Tracer/StopSession", api.SessionName(name="other"))
        call("Tracer/DeleteSession", api.SessionName(name="other"))
    return times


def time_everything(tracer: Tracer, events: int, seed: int) -> dict[str, list[float | None]]:
    """For each verb: its time on a file, on a session, and as a bare call."""
    trace = tracer.home / "sized.trace"
    with tracer.running(), tracer.session():
        record_ranks(tracer, events, seed, trace)

        def timed(verb: str, source: object, *rest: object) -> float:
            sources = [source] * (1 + (verb == "diff")) if source else []
            statuses = (0, 3) if verb == "diff" else (0,)  # 3: too few samples for a verdict
            return tracer.timed(tracer.tracectl, verb, *sources, *rest, statuses=statuses)

        rows: dict[tuple[str, str], list[float | None]] = {
            (verb, call): [timed(verb, trace, *rest), timed(verb, "default", *rest)]
            for verb, (call, rest) in verbs(tracer).items()
        }
        for verb, call, *rest in (
            ("top", "Top", "--count", "1"),
            ("snapshot", "TakeSnapshot", "--name", "kept"),
            ("delete", "DeleteSnapshot", "kept"),
            ("status", "GetStatus"),
            ("list", "ListSessions"),
            ("doctor", ""),
            ("env", ""),
        ):
            rows[verb, call] = [None, timed(verb, None, *rest)]
        calls = time_calls(tracer)
    times = {verb: [*row, calls.pop(call, None)] for (verb, call), row in rows.items()}
    return times | {call: [None, None, seconds] for call, seconds in calls.items()}


def huge(report: Report, tracer: Tracer) -> None:
    """The same second of 10^7 events, alone and amid 10^9."""
    windows = {}
    for name, padding in (("small", 0), ("huge", 41_250)):
        with tracer.session():

            def emit(bursts: int, rate: int) -> int:
                tracer.output(BUILT / "bench/paced", "scope", bursts, rate, 1, 1)
                return int(
                    json.loads(tracer.output(tracer.tracectl, "list", "--json"))["sessions"][0][
                        "end_ns"
                    ]
                )

            start = emit(padding, 70_000_000)
            emit(834, 9_000_000)
            emit(padding, 70_000_000)
            path = tracer.home / f"{name}.trace"
            tracer.output(tracer.tracectl, "save", "-o", path)
        windows[name] = [
            path,
            "--from",
            f"+{start + 50_000_000}ns",
            "--to",
            f"+{start + 1_050_000_000}ns",
        ]

    def ms(verb: str, *arguments: object) -> float:
        return tracer.timed(tracer.tracectl, verb, *arguments) * 1e3

    pair = median_pair(
        lambda: ms("stats", *windows["huge"]), lambda: ms("stats", *windows["small"])
    )
    report.ratio("stats on one second of 10^9 events (ms)", pair, "of 10^7", "<= 2 x")
    for verb in ("info", "stats"):
        pair = (ms(verb, windows["huge"][0]), ms(verb, windows["small"][0]))
        report.ratio(f"{verb} on 10^9 events (ms)", pair, "on 10^7", "<= 100 x")
    for window in windows.values():
        os.unlink(str(window[0]))


def measure(report: Report, tracer: Tracer, _lttng: Lttng, seed: int) -> None:
    with tracer.running():
        huge(report, tracer)
    small, large = (time_everything(tracer, events, seed) for events in (10**3, 10**7))
    report.table(
        ["Verb or call (ms)", "10³: file", "session", "gRPC", "10⁷: file", "session", "gRPC"],
        [[name, *(time and time * 1e3 for time in small[name] + large[name])] for name in small],
    )
