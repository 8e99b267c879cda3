"""Times a statement against an empty `with` block on a Python class. Prints both, in ns, as JSON."""

import json
import sys
import time
import timeit

import tracerd

TURNS = 5000


class Empty:
    def __enter__(self) -> None:
        pass

    def __exit__(self, kind: object, error: object, traceback: object) -> None:
        pass


@tracerd.span("bench", "decorated")
def decorated() -> None:
    pass


def with_span() -> None:
    with tracerd.span("bench", "span"):
        pass


def with_empty() -> None:
    with Empty():
        pass


def once(statement: str) -> float:
    time.sleep(0.001)
    return timeit.timeit(statement, number=TURNS, globals=globals()) / TURNS * 1e9


kept_span, kept_empty = tracerd.span("bench", "span"), Empty()
pairs = [(once(sys.argv[1]), once(sys.argv[2])) for _ in range(51)]
print(json.dumps(sorted(pairs, key=lambda pair: pair[0] / pair[1])[len(pairs) // 2]))
