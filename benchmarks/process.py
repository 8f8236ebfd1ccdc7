"""What the whole-process benchmarks share: the binary, and timing one process."""

import argparse
import json
import os
import subprocess
import sys
import tempfile
import threading
import time
from dataclasses import dataclass
from pathlib import Path
from typing import Any


@dataclass(frozen=True)
class Measured:
    """One finished or stopped process."""

    seconds: float
    cpu_seconds: float
    mebibytes: float
    capped: bool
    output: str


def arguments(description: str | None) -> argparse.ArgumentParser:
    """A parser that knows where the binary is."""
    parser = argparse.ArgumentParser(description=description)
    release = Path(__file__).parent.parent / "target" / "release" / "arboracle"
    parser.add_argument(
        "--arboracle", type=Path, default=release, help="the binary (default: the release build)"
    )
    return parser


def measure(*command: str | Path, cap: float = 3600) -> Measured:
    """Runs a command, and stops it after `cap` seconds. Any other failure ends the benchmark."""
    with tempfile.TemporaryFile("w+") as output, tempfile.TemporaryFile("w+") as errors:
        start = time.perf_counter()
        process = subprocess.Popen(command, stdout=output, stderr=errors)
        timer = threading.Timer(cap, process.kill)
        timer.start()
        try:
            _, status, usage = os.wait4(process.pid, 0)
        finally:
            timer.cancel()
        seconds = time.perf_counter() - start
        process.returncode = os.waitstatus_to_exitcode(status)
        output.seek(0)
        errors.seek(0)
        if process.returncode != 0 and seconds < cap:
            sys.exit(f"{' '.join(map(str, command))} failed:\n{errors.read()}")
        cpu_seconds = usage.ru_utime + usage.ru_stime
        return Measured(seconds, cpu_seconds, usage.ru_maxrss / 1024, process.returncode != 0, output.read())


def learn(arboracle: Path, target: Path, *options: str) -> tuple[Measured, dict[str, Any]]:
    """Learns a file through the embedded teacher, and gives the measurement and the report."""
    measured = measure(arboracle, "learn", target, "--json", *options)
    report: dict[str, Any] = json.loads(measured.output)
    if report["outcome"] != "equivalent":
        sys.exit(f"{target} was not learned: {report}")
    return measured, report
