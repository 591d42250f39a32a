"""Times the simulator beside its peers and a compiled kernel, and as it checks each lesson."""

import json
import math
from collections.abc import Iterator
from pathlib import Path
from statistics import median

from timing import BENCHES, Command, JsonObject, Row, medians_in_turns, milliseconds, run

ROUNDS: int = 5
RUNS_A_ROUND: int = 10

# These are the sizes in block_scan.wgsl and block_scan.json.
WORKGROUP_SIZE: int = 256
WORKGROUPS: int = 256

MAX_AGAINST_LAVAPIPE: float = 1.5
MAX_RUNS_A_CHECK: int = 12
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
    yield peer_row("Oclgrind, `--data-races`", oclgrind, ours, min_speedup=100)
    yield peer_row("wgsl_reflect, `detectRaces`", reflect, ours, min_speedup=100)


def matmul(binary: Path, _scratch: Path) -> Iterator[Row]:
    """Lavapipe's time is that of the dispatch alone, so the quickest of each is taken, in turns."""
    scenario: Path = BENCHES / "matmul.json"
    capture: Command = [binary, "run", scenario, "--engine", "gpu", "--device", "lavapipe", "--time", "5", "--json"]
    ours: float = math.inf
    theirs: float = math.inf
    for _ in range(ROUNDS):
        theirs = min(theirs, json.loads(run(capture).output)["timings"][0]["plain_gpu_seconds"])
        for _ in range(RUNS_A_ROUND // 2):
            ours = min(ours, run(simulate(binary, scenario)).seconds)
    yield Row(
        "`matmul`, every check on, whole process, against lavapipe's dispatch",
        f"{milliseconds(ours)} against {milliseconds(theirs)}: {ours / theirs:.2f}×",
        f"{MAX_AGAINST_LAVAPIPE}×",
        ours <= MAX_AGAINST_LAVAPIPE * theirs,
    )

    one_run, check = medians_in_turns([simulate(binary, scenario), [binary, "check", scenario]])
    measured: str = f"{milliseconds(check)} against {milliseconds(one_run)}: {check / one_run:.1f}×"
    yield Row("`check` of it, against one run", measured, f"{MAX_RUNS_A_CHECK}×", check <= MAX_RUNS_A_CHECK * one_run)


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
