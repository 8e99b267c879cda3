"""Spans, instants, counters and triggers for the tracer trace collector.

    with tracerd.span("app", "step", number=3):
        tracerd.counter("app", "loss", 0.25)

There is no init call. `tracerd.api` talks to the daemon, and needs grpcio.
"""

import numbers
import threading

from ._native import (
    Span,
    counter,
    enabled,
    instant,
    set_job,
    set_process_name,
    set_rank,
    set_thread_name,
    span,
    trigger,
)

__all__ = [
    "Span",
    "counter",
    "enabled",
    "instant",
    "set_job",
    "set_process_name",
    "set_rank",
    "set_thread_name",
    "span",
    "trigger",
]


def _thread_name() -> str | None:
    """None for the main thread, which keeps the kernel's name."""
    thread = threading.current_thread()
    return None if thread is threading.main_thread() else thread.name


def _plain(value: object) -> bool | int | float | str:
    if isinstance(value, numbers.Integral):
        return int(value)
    if isinstance(value, numbers.Real):
        return float(value)
    # NumPy's is no number.
    return bool(value) if type(value).__name__ in ("bool", "bool_") else str(value)
