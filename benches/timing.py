"""What every benchmark needs: running and timing a process, and a row of the table."""

import json
import os
import subprocess
import tempfile
import time
from dataclasses import dataclass
from pathlib import Path
from statistics import median
from typing import Any

BENCHES: Path = Path(__file__).resolve().parent
ROOT: Path = BENCHES.parent
MIB: int = 2**20
TURNS: int = 9

Command = list[str | Path]
JsonObject = dict[str, Any]


@dataclass
class Row:
    """One row of the table in Markdown. `met` is None if there is no target."""

    what: str
    measured: str
    target: str = ""
    met: bool | None = None

    def __str__(self) -> str:
        verdict: str = ""
        if self.met is not None:
            verdict = "met" if self.met else "MISSED"
        return f"| {self.what} | {self.measured} | {self.target} | {verdict} |"


@dataclass
class Finished:
    seconds: float
    output: str


@dataclass
class FinishedWithPeak:
    output: str
    peak_bytes: int


def run(command: Command) -> Finished:
    """Runs a command in this folder, and ends the benchmarks if it fails."""
    start: float = time.perf_counter()
    done: subprocess.CompletedProcess[str] = subprocess.run(command, cwd=BENCHES, capture_output=True, text=True)
    seconds: float = time.perf_counter() - start
    # Status 1 with a report means that the kernel has a fault, as some of those measured do.
    has_findings: bool = done.returncode == 1 and done.stdout != ""
    if done.returncode != 0 and not has_findings:
        raise SystemExit(f"{' '.join(map(str, command))} failed:\n{done.stderr}")
    return Finished(seconds, done.stdout)


def run_with_peak(command: Command) -> FinishedWithPeak:
    """Runs a command under GNU time, which measures its peak of resident memory."""
    with tempfile.NamedTemporaryFile("r") as peak_kib:
        finished: Finished = run(["time", "--quiet", "--format=%M", f"--output={peak_kib.name}", *command])
        return FinishedWithPeak(finished.output, int(peak_kib.read()) * 1024)


def medians_in_turns(commands: list[Command]) -> list[float]:
    """The commands take turns, so that a change in the machine's load falls on all of them."""
    times: list[list[float]] = [[] for _ in commands]
    for _ in range(TURNS):
        for command, own in zip(commands, times):
            own.append(run(command).seconds)
    return [median(own) for own in times]


def write_scenario(
    path: Path, shader: Path, buffers: JsonObject, only_pass: JsonObject, expect: JsonObject | None = None
) -> Path:
    scenario: JsonObject = {"shader": os.fspath(shader), "buffers": buffers, "passes": [only_pass]}
    path.write_text(json.dumps(scenario | {"expect": expect or {}}))
    return path


def milliseconds(seconds: float) -> str:
    """Formats a time with fewer decimals the longer it is: 0.25 ms, 25.0 ms, 250 ms."""
    if seconds < 0.001:
        return f"{seconds * 1e3:.2f} ms"
    if seconds < 0.1:
        return f"{seconds * 1e3:.1f} ms"
    return whole_milliseconds(seconds)


def whole_milliseconds(seconds: float) -> str:
    return f"{seconds * 1e3:.0f} ms"


def hardware() -> str:
    lines: list[str] = Path("/proc/cpuinfo").read_text().splitlines()
    models: list[str] = [line.split(":")[1].strip() for line in lines if line.startswith("model name")]
    return f"{len(os.sched_getaffinity(0))} cores of {models[0] if models else 'unknown'}"
