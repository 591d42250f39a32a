"""A trace of a million steps, beside one of ten thousand."""

import json
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from timing import Row, milliseconds, run, with_peak

STEPS_A_ROUND: int = 72


def measure(binary: Path, scratch: Path, steps: int) -> tuple[dict[str, Any], int]:
    trace: Path = scratch / f"{steps}.lanes"
    rounds: str = f"ROUNDS={-(-steps // STEPS_A_ROUND)}"
    run([binary, "run", "long_run.json", "--engine", "sim", "--wave-size", "32", "-D", rounds, "--save", trace])
    finished, peak = with_peak([binary, "stopwatch", trace])
    report: dict[str, Any] = json.loads(finished.output)
    assert report["steps"] >= steps, "the trace is short"
    return report, peak


def long_trace(binary: Path, scratch: Path) -> Iterator[Row]:
    (short, _), (long, peak) = (measure(binary, scratch, steps) for steps in (10_000, 1_000_000))
    each: float = peak / long["values"]
    size: str = f"{each:.1f} bytes ({peak / 2**20:.0f} MiB for {long['values'] / 1e6:.1f} million)"
    yield Row("A million steps: peak memory for each lane value", size, "8 bytes", each <= 8)
    yield Row("Opening it, up to the first frame", milliseconds(long["open"]), "1 s", long["open"] < 1)
    timed = [("A jump", long["jump"], short["jump"], 0.001)]
    timed += [(f"A frame of {view}", times, short["frames"][view], 0.004) for view, times in long["frames"].items()]
    for what, times, beside, limit in timed:
        measured: str = f"{milliseconds(times['p99'])}; at 10,000 steps {milliseconds(beside['p99'])}"
        yield Row(f"{what}, 99th percentile", measured, f"{limit * 1e3:.0f} ms", max(times["p99"], beside["p99"]) < limit)
