#!/usr/bin/python3
"""Spans, a counter and a trigger from Python.

    tracectl run -o steps.trace -- python3 steps.py && tracectl stats steps.trace
"""

import math

import tracerd


@tracerd.span("train", "forward")
def forward(step: int) -> float:
    return sum(1 / (i * step) for i in range(1, 10_000))


for step in range(1, 4):
    with tracerd.span("train", "step", number=step):
        loss = forward(step)
        tracerd.counter("train", "loss", loss)
        if math.isnan(loss):
            tracerd.trigger("train", "nan", step=step)
