"""Kills programs and the daemon at random under load, and checks that every record is accounted for."""

import argparse
import random
import subprocess
import sys
import time
from dataclasses import dataclass
from pathlib import Path

from harness import BIN, Case, wait_for

PROGRAMS_AT_ONCE = 6
CYCLES_IN_ROUND = 20


@dataclass
class Totals:
    cycles: int = 0
    daemon_kills: int = 0
    saves: int = 0
    events: int = 0
    stored: int = 0
    dropped: int = 0
    evicted: int = 0
    in_reported_gaps: int = 0
    uncounted: int = 0
    duplicates: int = 0
    false_durations: int = 0
    daemon_peak_kib: int = 0


class Round:
    """One session, from its start to the check of what it holds."""

    def __init__(self, case, dice, totals):
        self.case, self.dice, self.totals = case, dice, totals
        self.tallies = []
        self.saves = []
        case.ctl("start", "--replace", "--max-size", dice.choice(["512k", "2m", "8m"]))
        self.programs = [self.start_program() for _ in range(PROGRAMS_AT_ONCE)]

    def start_program(self):
        tally = f"tally{len(self.tallies)}"
        self.tallies.append(tally)
        program = self.case.puppet(
            env={"TRACER_RING_SIZE": self.dice.choice(["64k", "256k", "32m"])}
        )
        program.do(f"tally {tally} instant load first")
        program.send(f"bursts {self.dice.choice([5, 20, 100])}")
        self.case.ctl("list")  # the daemon now holds its ring
        return program

    def let_them_work(self):
        goal = self.case.tally(self.tallies[-1]) + self.dice.randrange(600)
        wait_for(lambda: self.case.tally(self.tallies[-1]) >= goal)

    def restart_daemon(self):
        status = Path(f"/proc/{self.case.daemon.pid}/status").read_text()
        self.totals.daemon_peak_kib = max(
            self.totals.daemon_peak_kib, int(status.split("VmHWM:")[1].split()[0])
        )
        self.case.kill_daemon()
        self.totals.daemon_kills += 1
        self.case.assertTrue(self.case.start_daemon())

    def cycle(self):
        if self.dice.random() < 0.2:
            path = self.case.dir / f"save{len(self.saves)}.trace"
            quiet = {"stdout": subprocess.DEVNULL, "stderr": subprocess.DEVNULL}
            self.saves.append(
                (path, self.case.spawn(BIN / "tracectl", "save", "-o", path, **quiet))
            )
        self.let_them_work()
        if self.dice.random() < 0.5:
            self.restart_daemon()
        else:
            self.programs.pop(self.dice.randrange(len(self.programs))).kill()
            self.programs.append(self.start_program())
        self.totals.cycles += 1

    def check_spans(self, *source):
        spans = [(e["pid"], e["args"]) for e in self.case.events(*source, "--name", "numbered")]
        self.totals.duplicates += len(spans) - len({(pid, args["n"]) for pid, args in spans})
        self.totals.false_durations += sum(
            args.get("end", args["n"]) != args["n"] for _, args in spans
        )

    def finish(self):
        case, totals = self.case, self.totals
        for program in self.programs:
            program.kill()
        both_killed = self.dice.random() < 0.2
        if both_killed:
            self.restart_daemon()
        case.ctl("stop")
        info = case.info()
        emitted = sum(case.tally(tally) + 1 for tally in self.tallies)
        missing = emitted - info["records"] - info["dropped"] - info["evicted"]
        # A program may die between a record and the tally of it.
        totals.duplicates += max(0, -missing - len(self.tallies))
        if both_killed and "ring_lost" in case.causes():
            totals.in_reported_gaps += max(0, missing)
        else:
            totals.uncounted += max(0, missing)
        totals.events += emitted
        totals.stored += info["records"]
        totals.dropped += info["dropped"]
        totals.evicted += info["evicted"]
        self.check_spans()
        for path, save in self.saves:
            case.assertEqual(save.wait() == 0, path.exists())
            if path.exists():
                totals.saves += 1
                case.assertNotIn("damaged", case.causes(path))
                self.check_spans(path, "--last", "20ms")
                path.unlink()


def soak(case, seed, enough):
    dice, totals = random.Random(seed), Totals()
    while not enough(totals):
        with case.own_processes():
            case.start_daemon()
            this_round = Round(case, dice, totals)
            for _ in range(CYCLES_IN_ROUND):
                this_round.cycle()
            this_round.finish()
    return totals


def main():
    parser = argparse.ArgumentParser(prog="./dev soak", description=__doc__)
    parser.add_argument("seconds", type=float, nargs="?", default=120)
    parser.add_argument("--seed", type=int, default=random.randrange(1 << 32))
    options = parser.parse_args()
    deadline = time.monotonic() + options.seconds
    case = Case()
    case.setUp()
    try:
        totals = soak(case, options.seed, lambda _: time.monotonic() > deadline)
    finally:
        case.doCleanups()
    for name, value in {"seed": options.seed, **vars(totals)}.items():
        print(f"{name.replace('_', ' '):<18}{value:>16,}")
    return 1 if totals.uncounted + totals.duplicates + totals.false_durations else 0


if __name__ == "__main__":
    sys.exit(main())
