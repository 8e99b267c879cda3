"""Checks the CUDA and NVTX adapters on a real GPU. Needs nvcc and PyTorch; exits with 1 on a fault."""

import json
import subprocess
import sys
import tempfile
from collections import Counter
from pathlib import Path

HERE = Path(__file__).resolve().parent
TRACECTL = HERE.parents[2] / "bin/tracectl"


def output(*command: object) -> str:
    try:
        result = subprocess.run([str(word) for word in command], capture_output=True, text=True)
    except FileNotFoundError:
        raise SystemExit(f"check: {command[0]} is not on the path") from None
    if result.returncode != 0:
        raise SystemExit(f"check: {command[-1]} failed: {result.stderr.strip()}")
    return result.stdout


def check(
    name: str, command: list[object], least_kernels: int, nvtx_range: str, trace: Path
) -> bool:
    plain = float(output(*command))
    traced = float(output(TRACECTL, "run", "--force", "-o", trace, "--", *command))
    lines = output(TRACECTL, "query", trace, "--kind", "device", "--json").splitlines()
    work = [event for event in map(json.loads, lines) if event["work"] != "other"]
    kinds = Counter(event["work"] for event in work)
    faults = {
        "without a launch": sum("launch" not in event for event in work),
        "with impossible stamps": sum("impossible" in event for event in work),
        "dropped": json.loads(output(TRACECTL, "info", trace, "--json"))["dropped"],
        "kernels missing": max(0, least_kernels - kinds["kernel"]),
        "NVTX ranges missing": int(
            not any(nvtx_range in e.get("launch", {}).get("stack", []) for e in work)
        ),
    }
    print(
        f"{name}: {dict(kinds)}; {plain:.3f} s plain, {traced:.3f} s traced ({traced / plain - 1:+.1%})"
    )
    print("  " + ", ".join(f"{count} {what}" for what, count in faults.items()))
    return not any(faults.values())


def main() -> int:
    with tempfile.TemporaryDirectory() as directory:
        sample, trace = Path(directory) / "sample", Path(directory) / "x.trace"
        output("nvcc", "-std=c++17", "-o", sample, HERE / "sample.cu")
        good = check("CUDA sample", [sample], 20500, "loop", trace)
        good &= check("PyTorch loop", [sys.executable, HERE / "train.py"], 550, "step", trace)
    return 0 if good else 1


if __name__ == "__main__":
    sys.exit(main())
