"""Times tracer beside its peers and prints the ratios. Exits with 1 if a target is missed."""

import argparse
import random
import sys
import tempfile
from pathlib import Path

import adapters
import answers
import core
import drop_ins
from collectors import Lttng, Tracer
from report import Report

PARTS = {
    "core": core.measure,
    "adapters": adapters.measure,
    "drop-ins": drop_ins.measure,
    "answers": answers.measure,
}


def main() -> int:
    parser = argparse.ArgumentParser(prog="./dev bench", description=__doc__)
    parser.add_argument("parts", nargs="*", help=f"of {', '.join(PARTS)}; by default all")
    parts = parser.parse_args().parts or list(PARTS)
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
            PARTS[part](report, tracer, lttng, seed)
    report.missed += tracer.dropped != 0
    print(f"\nOf {tracer.stored + tracer.dropped:,} records, {tracer.dropped:,} were dropped.")
    print(f"Seed {seed}; {report.missed} missed.")
    return 1 if report.missed else 0


if __name__ == "__main__":
    sys.exit(main())
