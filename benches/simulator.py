"""Times the simulator beside its peers, at ten times the threads, and as it checks each lesson."""

import json
from collections.abc import Iterator
from pathlib import Path
from statistics import median

from timing import BENCHES, MIB, Command, JsonObject, Row, milliseconds, run, run_with_peak, write_scenario

ROUNDS: int = 5
RUNS_A_ROUND: int = 10

# These are the sizes in block_scan.wgsl and block_scan.json.
WORKGROUP_SIZE: int = 256
WORKGROUPS: int = 256
ITEM_BYTES: int = 4

MAX_TIME_AT_TEN_TIMES: int = 11
MAX_CHECK_SECONDS: float = 0.3


def simulate(binary: Path, scenario: Path) -> Command:
    return [binary, "run", scenario, "--engine", "sim", "--wave-size", "32"]


def peer_row(name: str, theirs: list[float], ours: list[float], min_speedup: int) -> Row:
    speedup: float = median(theirs) / median(ours)
    measured: str = f"{median(theirs):.2f} s: Lanescope is {speedup:.0f}× as fast"
    return Row(name, measured, f"{min_speedup}×", speedup >= min_speedup)


def peers(binary: Path, _scratch: Path) -> Iterator[Row]:
    """The three tools take turns, so that a change in the machine's load falls on all of them."""
    scan: Command = simulate(binary, BENCHES / "block_scan.json")
    report: JsonObject = json.loads(run([*scan, "--json"]).output)
    assert report["buffers"]["items"] == list(range(1, WORKGROUP_SIZE + 1)) * WORKGROUPS, "the scan is wrong"
    assert not report["findings"], "the scan has findings"

    ours: list[float] = []
    oclgrind: list[float] = []
    reflect: list[float] = []
    for _ in range(ROUNDS):
        ours += [run(scan).seconds for _ in range(RUNS_A_ROUND)]
        oclgrind.append(run(["oclgrind-kernel", "--data-races", "block_scan.sim"]).seconds)
        reflect.append(float(run(["node", "wgsl_reflect.cjs"]).output))
    yield Row("`block_scan`, every check on, whole process", milliseconds(median(ours)))
    yield peer_row("Oclgrind, `--data-races`", oclgrind, ours, min_speedup=30)
    yield peer_row("wgsl_reflect, `detectRaces`", reflect, ours, min_speedup=100)


def scaled_scan(binary: Path, scratch: Path, scale: int) -> Command:
    workgroups: int = scale * WORKGROUPS
    buffers: JsonObject = {"items": {"count": workgroups * WORKGROUP_SIZE, "fill": 1}}
    path: Path = scratch / f"scan{workgroups}.json"
    return simulate(binary, write_scenario(path, BENCHES / "block_scan.wgsl", buffers, {"workgroups": [workgroups]}))


def scaling(binary: Path, scratch: Path) -> Iterator[Row]:
    scans: dict[int, Command] = {scale: scaled_scan(binary, scratch, scale) for scale in (1, 10, 100)}
    small_times: list[float] = []
    large_times: list[float] = []
    for _ in range(ROUNDS * 2):
        small_times.append(run(scans[1]).seconds)
        large_times.append(run(scans[10]).seconds)
    ratio: float = median(large_times) / median(small_times)
    measured: str = f"{milliseconds(median(large_times))} against {milliseconds(median(small_times))}: {ratio:.1f}×"
    yield Row("Ten times the threads", measured, f"{MAX_TIME_AT_TEN_TIMES}×", ratio <= MAX_TIME_AT_TEN_TIMES)

    peaks: dict[int, int] = {scale: run_with_peak(scan).peak_bytes for scale, scan in scans.items()}
    added_buffer_bytes: int = (100 - 10) * WORKGROUPS * WORKGROUP_SIZE * ITEM_BYTES
    growth: float = (peaks[100] - peaks[10]) / added_buffer_bytes
    sizes: str = ", ".join(f"{peak / MIB:.0f}" for peak in peaks.values())
    measured = f"{sizes} MiB: {growth:.1f} bytes for each byte of buffer"
    yield Row("Peak memory at 1, 10 and 100 times the threads", measured)


def slowest_lesson_row(what: str, times: dict[str, float]) -> Row:
    slowest: str = max(times, key=lambda name: times[name])
    measured: str = f"{milliseconds(times[slowest])} (`{slowest}`); median {milliseconds(median(times.values()))}"
    return Row(what, measured, milliseconds(MAX_CHECK_SECONDS), times[slowest] < MAX_CHECK_SECONDS)


def lessons(binary: Path, scratch: Path) -> Iterator[Row]:
    names: list[str] = [line.split()[0] for line in run([binary, "lessons"]).output.splitlines()]
    check: Command = ["env", f"XDG_CACHE_HOME={scratch}", binary, "check"]
    uncached: dict[str, float] = {name: run([*check, name]).seconds for name in names}
    cached: dict[str, float] = {name: median(run([*check, name]).seconds for _ in range(3)) for name in names}
    yield slowest_lesson_row(f"`check` of the slowest of {len(names)} lessons", cached)
    yield slowest_lesson_row("The same with nothing cached", uncached)
