"""Times the window on a trace of a million steps, beside one of ten thousand."""

import json
import math
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

from timing import MIB, FinishedWithPeak, JsonObject, Row, milliseconds, run, run_with_peak, whole_milliseconds

# One round of the loop in long_run.wgsl makes this many steps.
STEPS_A_ROUND: int = 72

MAX_BYTES_A_VALUE: int = 8
MAX_OPEN_SECONDS: int = 1
MAX_JUMP_SECONDS: float = 0.001
MAX_FRAME_SECONDS: float = 0.004


@dataclass
class Measurement:
    """What `lanescope stopwatch` reports about a trace, and how much memory it took."""

    report: JsonObject
    peak_bytes: int


def measure(binary: Path, scratch: Path, steps: int) -> Measurement:
    trace: Path = scratch / f"{steps}.lanes"
    rounds: str = f"ROUNDS={math.ceil(steps / STEPS_A_ROUND)}"
    run([binary, "run", "long_run.json", "--engine", "sim", "--wave-size", "32", "-D", rounds, "--save", trace])
    finished: FinishedWithPeak = run_with_peak([binary, "stopwatch", trace])
    report: JsonObject = json.loads(finished.output)
    assert report["steps"] >= steps, "the trace is too short"
    return Measurement(report, finished.peak_bytes)


def memory_row(long: Measurement) -> Row:
    values: int = long.report["values"]
    bytes_a_value: float = long.peak_bytes / values
    return Row(
        "A million steps: peak memory for each lane value",
        f"{bytes_a_value:.1f} bytes ({long.peak_bytes / MIB:.0f} MiB for {values / 1e6:.1f} million)",
        f"{MAX_BYTES_A_VALUE} bytes",
        bytes_a_value <= MAX_BYTES_A_VALUE,
    )


def percentile_row(what: str, long_times: JsonObject, short_times: JsonObject, limit: float) -> Row:
    return Row(
        f"{what}, 99th percentile",
        f"{milliseconds(long_times['p99'])}; at 10,000 steps {milliseconds(short_times['p99'])}",
        whole_milliseconds(limit),
        max(long_times["p99"], short_times["p99"]) < limit,
    )


def long_trace(binary: Path, scratch: Path) -> Iterator[Row]:
    short: Measurement = measure(binary, scratch, 10_000)
    long: Measurement = measure(binary, scratch, 1_000_000)
    yield memory_row(long)

    opening: float = long.report["open"]
    target: str = f"{MAX_OPEN_SECONDS} s"
    yield Row("Opening it, up to the first frame", milliseconds(opening), target, opening < MAX_OPEN_SECONDS)
    yield percentile_row("A jump", long.report["jump"], short.report["jump"], MAX_JUMP_SECONDS)
    yield Row("Working out a chart of Dataflow, median", milliseconds(long.report["chart"]["median"]))
    for view, times in long.report["frames"].items():
        yield percentile_row(f"A frame of {view}", times, short.report["frames"][view], MAX_FRAME_SECONDS)
