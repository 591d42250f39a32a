"""Times the window on a trace of a million steps, beside one of ten thousand, and `diff` on two of them."""

import json
import math
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

from timing import (
    MIB,
    Command,
    FinishedWithPeak,
    JsonObject,
    Row,
    medians_in_turns,
    milliseconds,
    run,
    run_with_peak,
    whole_milliseconds,
)

# One round of the loop in long_run.wgsl makes this many steps.
STEPS_A_ROUND: int = 72

WIDE_LESSONS: list[str] = ["radix_tiles", "texture_reduction", "cooperative_matrix", "bank_conflicts", "stable_softmax"]

MAX_BYTES_A_VALUE: int = 8
MAX_OPEN_SECONDS: int = 1
MAX_JUMP_SECONDS: float = 0.001
MAX_FRAME_SECONDS: float = 0.004


@dataclass
class Measurement:
    """What `lanescope stopwatch` reports about a trace, and how much memory it took."""

    report: JsonObject
    peak_bytes: int


def make_trace(binary: Path, trace: Path, steps: int) -> Command:
    rounds: str = f"ROUNDS={math.ceil(steps / STEPS_A_ROUND)}"
    return [binary, "run", "long_run.json", "--engine", "sim", "--wave-size", "32", "-D", rounds, "--save", trace]


def measure(binary: Path, scratch: Path, steps: int) -> Measurement:
    trace: Path = scratch / f"{steps}.lanes"
    run(make_trace(binary, trace, steps))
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


def lesson_frames(binary: Path, scratch: Path) -> Iterator[Row]:
    """These lessons have what the long run lacks, such as textures, matrices, banks and many passes."""
    times: dict[str, float] = {}
    for lesson in WIDE_LESSONS:
        trace: Path = scratch / f"{lesson}.lanes"
        run([binary, "run", lesson, "--engine", "sim", "--wave-size", "128", "--save", trace])
        for view, frames in json.loads(run([binary, "stopwatch", trace]).output)["frames"].items():
            times[f"{view} of `{lesson}`"] = frames["p99"]
    slowest: str = max(times, key=lambda name: times[name])
    yield Row(
        f"The slowest view of {len(WIDE_LESSONS)} lessons at 128 lanes, 99th percentile",
        f"{milliseconds(times[slowest])} ({slowest})",
        whole_milliseconds(MAX_FRAME_SECONDS),
        times[slowest] < MAX_FRAME_SECONDS,
    )


def difference(binary: Path, scratch: Path) -> Iterator[Row]:
    """The traces are equal, so `diff` has to go through all of both."""
    first: Path = scratch / "first.lanes"
    second: Path = scratch / "second.lanes"
    run(make_trace(binary, first, 1_000_000))
    making, comparing = medians_in_turns([make_trace(binary, second, 1_000_000), [binary, "diff", first, second]])
    measured: str = f"{milliseconds(comparing)} against {milliseconds(making)}: {comparing / making:.2f}×"
    yield Row("`diff` of two traces of a million steps, against making one", measured, "1×", comparing <= making)
