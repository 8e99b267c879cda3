"""The benchmark's tables, which are Markdown so that the manual can hold them as they are."""

from collections.abc import Callable, Sequence

REPEATS = 5
RATIOS = ["Measure", "tracer", "Baseline", "Result", "Target"]

Pair = tuple[float, float]


def median_pair(
    measure: Callable[[], float], baseline: Callable[[], float], repeats: int = REPEATS
) -> Pair:
    """The middle one, by ratio, of several pairs, each run back to back."""
    pairs = [(measure(), baseline()) for _ in range(repeats)]
    return sorted(pairs, key=lambda pair: pair[0] / pair[1])[repeats // 2]


def cell(value: object) -> str:
    if not isinstance(value, (int, float)):
        return "" if value is None else str(value)
    return f"{value:,.{2 if 0 < abs(value) < 10 else 1 if 0 < abs(value) < 100 else 0}f}"


class Report:
    def __init__(self) -> None:
        self.missed = 0
        self.lines: list[str] = []  # of the current part
        self.bars: list[tuple[str, Pair]] = []  # for the chart
        self.headings: Sequence[str] = []

    def start_part(self) -> None:
        self.lines, self.headings = [], []

    def table(self, headings: Sequence[str], rows: Sequence[Sequence[object]]) -> None:
        """Adds to the last table, if that has the same headings."""

        def line(cells: Sequence[object]) -> str:
            first, *rest = map(cell, cells)
            return "| " + " | ".join([f"{first:<48}", *(f"{text:>8}" for text in rest)]) + " |"

        lines = [line(row) for row in rows]
        if headings != self.headings:
            lines[:0] = ["", line(headings), "|---|" + "--:|" * (len(headings) - 1)]
        self.headings = headings
        self.lines += lines
        print("\n".join(lines), flush=True)

    def verdict(self, result: float, target: str) -> str:
        """`target` is empty, or starts with <= or >= and a number."""
        if not target:
            return ""
        comparison, limit = target.split()[:2]
        met = result <= float(limit) if comparison == "<=" else result >= float(limit)
        self.missed += not met
        shown = target.replace("<=", "≤").replace(">=", "≥").replace(" x", " ×")
        return shown if met else f"{shown}, **missed**"

    def row(self, what: str, pair: Pair, of: str, result: float, target: str = "") -> None:
        baseline = f"{of}: {cell(pair[1])}"
        self.table(
            RATIOS, [[what, pair[0], f"{baseline:>22}", result, self.verdict(result, target)]]
        )

    def ratio(self, what: str, pair: Pair, of: str, target: str = "") -> None:
        self.row(what, pair, of, pair[0] / pair[1], target)

    def figure(self, what: str, value: float, target: str) -> None:
        self.table(RATIOS, [[what, value, " " * 22, None, self.verdict(value, target)]])
