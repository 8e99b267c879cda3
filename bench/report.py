"""The benchmark's table."""

from collections.abc import Callable

REPEATS = 5

Pair = tuple[float, float]


def median_pair(
    measure: Callable[[], float], baseline: Callable[[], float], repeats: int = REPEATS
) -> Pair:
    """The middle one, by ratio, of several pairs, each run back to back."""
    pairs = [(measure(), baseline()) for _ in range(repeats)]
    return sorted(pairs, key=lambda pair: pair[0] / pair[1])[repeats // 2]


class Report:
    def __init__(self) -> None:
        self.missed = 0
        print(f"{'measure':<48}{'tracer':>10}{'baseline':>10}  {'':<14}{'result':>8}  target")

    def row(self, what: str, pair: Pair, of: str, result: float, target: str = "") -> None:
        """`target` starts with <= or >= and a number."""
        met = True
        if target:
            comparison, limit = target.split()[:2]
            met = result <= float(limit) if comparison == "<=" else result >= float(limit)
        self.missed += not met
        figures = f"{pair[0]:>10.2f}{pair[1]:>10.2f}  {of:<14}{result:>8.2f}"
        print(f"{what:<48}{figures}  {target}{'' if met else '  MISSED'}", flush=True)

    def ratio(self, what: str, pair: Pair, of: str, target: str = "") -> None:
        self.row(what, pair, of, pair[0] / pair[1], target)
