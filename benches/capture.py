"""What probes cost to compile and to run, and how fast their records come back."""

import json
from collections.abc import Iterator
from pathlib import Path
from statistics import median

from timing import Command, Finished, JsonObject, Row, milliseconds, run, write_scenario

WORKGROUPS: int = 4096
PAIRS: int = 2_097_152
BUCKETS: int = 16
RUNS: int = 3

MAX_FIRST_SECONDS_ON_LAVAPIPE: int = 3
MAX_FIRST_AGAINST_UNTOUCHED: int = 2
MAX_SLOWDOWN: float = 1.2
MIN_VALUES_A_SECOND: float = 100e6


def reports_of(command: Command) -> list[JsonObject]:
    return [json.loads(run(command).output) for _ in range(RUNS)]


def median_timing(reports: list[JsonObject], key: str) -> float:
    times: list[float] = [report["timings"][0][key] for report in reports]
    return median(times)


def probe_cost(capture: Command) -> Row:
    reports: list[JsonObject] = reports_of([*capture, "--time", "50"])
    plain: float = median_timing(reports, "plain_gpu_seconds")
    probed: float = median_timing(reports, "probed_gpu_seconds")
    reference: str = " and ".join(sorted({report["reference"] for report in reports}))
    return Row(
        f"Probed against {reference}, one workgroup recording, on {reports[0]['device']}",
        f"{probed * 1e6:.1f} µs against {plain * 1e6:.1f} µs: {probed / plain:.2f}×",
        f"{MAX_SLOWDOWN}×",
        probed <= MAX_SLOWDOWN * plain,
    )


def readback_rate(capture: Command) -> Row:
    reports: list[JsonObject] = reports_of([*capture, "--time", "1", "--workgroup", "0..256"])
    values: int = reports[0]["timings"][0]["lane_values"]
    seconds: float = median_timing(reports, "capture_seconds")
    return Row(
        "Lane values read back and decoded, 256 recording",
        f"{values / seconds / 1e6:.0f} million a second ({values / 1e6:.1f} million in {milliseconds(seconds)})",
        f"{MIN_VALUES_A_SECOND / 1e6:.0f} million",
        values / seconds >= MIN_VALUES_A_SECOND,
    )


def local_sort(binary: Path, scratch: Path, shader: Path) -> Iterator[Row]:
    """Captures `LocalSortKernel` of Takahiro Harada's radix sort. `shader` is the user's copy of it."""
    histogram: JsonObject = {"count": WORKGROUPS * BUCKETS}
    buffers: JsonObject = {
        "SortCB": {"data": {"m_numGroups": WORKGROUPS}},
        "sortDataIn": {"count": PAIRS, "random": {"seed": 1}},
        "ldsHistogramOut0": histogram,
        "ldsHistogramOut1": histogram,
    }
    only_pass: JsonObject = {"entry": "LocalSortKernel", "workgroups": [WORKGROUPS]}
    scenario: Path = write_scenario(scratch / "local_sort.json", shader, buffers, only_pass)
    capture: Command = [binary, "run", scenario, "--engine", "gpu", "--json"]
    yield probe_cost(capture)
    yield readback_rate(capture)


def first_capture(binary: Path, _scratch: Path, scenario: Path) -> Iterator[Row]:
    """Captures a scenario with the drivers' shader caches off. Lanescope's own cache of SPIR-V is warm."""
    uncached: Command = ["env", "MESA_SHADER_CACHE_DISABLE=true", "__GL_SHADER_DISK_CACHE=0"]
    run([binary, "run", scenario, "--engine", "sim"])
    capture: Command = [*uncached, binary, "run", scenario, "--engine", "gpu", "--time", "1", "--json"]
    finished: list[Finished] = [run(capture) for _ in range(RUNS)]
    seconds: float = median(one.seconds for one in finished)
    reports: list[JsonObject] = [json.loads(one.output) for one in finished]
    what: str = f"First capture of `{scenario.name}` on {reports[0]['device']}"
    if "llvmpipe" in reports[0]["device"]:
        limit: int = MAX_FIRST_SECONDS_ON_LAVAPIPE
        yield Row(what, f"{seconds:.2f} s", f"{limit} s", seconds <= limit)
        return

    untouched: float = median(sum(one["plain_compile_seconds"] for one in report["timings"]) for report in reports)
    yield Row(
        f"{what}, against compiling its untouched modules",
        f"{seconds:.2f} s against {untouched:.2f} s",
        f"{MAX_FIRST_AGAINST_UNTOUCHED}×",
        seconds <= MAX_FIRST_AGAINST_UNTOUCHED * untouched,
    )
