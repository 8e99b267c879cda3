"""Times tracer beside its peers and prints the ratios. Exits with 1 if a target is missed."""

import argparse
import random
import sys
import tempfile
from pathlib import Path

import adapters
import answers
import control
import core
import drop_ins
import emitting
import manual
import shapes
import sizes
from collectors import Lttng, Tracer
from report import Report

PARTS = {
    "core": core.measure,
    "emitting": emitting.measure,
    "shapes": shapes.measure,
    "control": control.measure,
    "adapters": adapters.measure,
    "drop-ins": drop_ins.measure,
    "answers": answers.measure,
    "sizes": sizes.measure,
}


def main() -> int:
    parser = argparse.ArgumentParser(prog="./dev bench", description=__doc__)
    parser.add_argument("parts", nargs="*", help=f"of {', '.join(PARTS)}; by default all")
    parser.add_argument("--write", action="store_true", help="put the results in docs/")
    options = parser.parse_args()
    parts = options.parts or list(PARTS)
    if unknown := set(parts) - set(PARTS):
        parser.error(f"there is no part {unknown.pop()}")
    seed = random.randrange(1 << 32)
    report = Report()
    # Not /tmp, which may be memory: the daemons are to write to a disk.
    with tempfile.TemporaryDirectory(prefix="tracer-bench-", dir="/var/tmp") as directory:
        home = Path(directory)
        home.chmod(0o755)
        tracer, lttng = Tracer(home), Lttng(home / "lttng")
        for part in parts:
            report.start_part()
            PARTS[part](report, tracer, lttng, seed)
            if options.write:
                manual.write_tables(part, report.lines)
    if options.write and report.bars:
        manual.draw_chart(report.bars)
    report.missed += tracer.dropped != 0
    print(f"\nOf {tracer.stored + tracer.dropped:,} records, {tracer.dropped:,} were dropped.")
    print(f"Seed {seed}; {report.missed} missed.")
    return 1 if report.missed else 0


if __name__ == "__main__":
    sys.exit(main())
