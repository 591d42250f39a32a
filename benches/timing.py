"""What every benchmark needs: timing a process, and a row of the table."""

import os
import subprocess
import tempfile
import time
from dataclasses import dataclass
from pathlib import Path

BENCHES: Path = Path(__file__).resolve().parent
ROOT: Path = BENCHES.parent

Command = list[str | Path]


@dataclass
class Row:
    what: str
    measured: str
    target: str = ""
    met: bool | None = None

    def __str__(self) -> str:
        verdict: str = {None: "", True: "met", False: "MISSED"}[self.met]
        return f"| {self.what} | {self.measured} | {self.target} | {verdict} |"


@dataclass
class Finished:
    seconds: float
    output: str


def run(command: Command, folder: Path = BENCHES) -> Finished:
    """Status 1 means that the kernel has a fault, as some of those measured do."""
    start: float = time.perf_counter()
    done = subprocess.run(command, cwd=folder, capture_output=True, text=True)
    seconds: float = time.perf_counter() - start
    if done.returncode not in (0, 1) or (done.returncode == 1 and not done.stdout):
        raise SystemExit(f"{' '.join(map(str, command))} failed:\n{done.stderr}")
    return Finished(seconds, done.stdout)


def with_peak(command: Command) -> tuple[Finished, int]:
    """Also gives the peak of resident memory, in bytes."""
    with tempfile.NamedTemporaryFile("r") as peak:
        finished: Finished = run(["time", "--quiet", "--format=%M", f"--output={peak.name}", *command])
        return finished, int(peak.read()) * 1024


def milliseconds(seconds: float) -> str:
    return f"{seconds * 1e3:.{2 if seconds < 0.001 else 1 if seconds < 0.1 else 0}f} ms"


def hardware() -> str:
    lines: list[str] = Path("/proc/cpuinfo").read_text().splitlines()
    model: str = next((line.split(":")[1].strip() for line in lines if line.startswith("model name")), "unknown")
    return f"{len(os.sched_getaffinity(0))} cores of {model}"
