"""The simulator: beside its peers, at ten times the threads, and checking each lesson."""

import json
import os
from collections.abc import Iterator
from pathlib import Path
from statistics import median

from timing import BENCHES, Command, Row, milliseconds, run, with_peak

ROUNDS: int = 5
RUNS_A_ROUND: int = 10


def block_scan(binary: Path, scenario: Path = BENCHES / "block_scan.json") -> Command:
    return [binary, "run", scenario, "--engine", "sim", "--wave-size", "32"]


def peers(binary: Path, _: Path) -> Iterator[Row]:
    """The three take turns, so that a change in the machine's load falls on all."""
    ours: list[float] = []
    oclgrind: list[float] = []
    reflect: list[float] = []
    report = json.loads(run([*block_scan(binary), "--json"]).output)
    assert report["buffers"]["items"] == list(range(1, 257)) * 256 and not report["findings"], "the scan is wrong"
    for _round in range(ROUNDS):
        ours += [run(block_scan(binary)).seconds for _run in range(RUNS_A_ROUND)]
        oclgrind.append(run(["oclgrind-kernel", "--data-races", "block_scan.sim"]).seconds)
        reflect.append(float(run(["node", "wgsl_reflect.cjs"]).output))
    yield Row("`block_scan`, every check on, whole process", milliseconds(median(ours)))
    for name, times, factor in [("Oclgrind, `--data-races`", oclgrind, 30), ("wgsl_reflect, `detectRaces`", reflect, 100)]:
        ratio: float = median(times) / median(ours)
        yield Row(name, f"{median(times):.2f} s: Lanescope is {ratio:.0f}× as fast", f"{factor}×", ratio >= factor)


def scaling(binary: Path, scratch: Path) -> Iterator[Row]:
    def scenario(workgroups: int) -> Path:
        path: Path = scratch / f"scan{workgroups}.json"
        buffers = {"items": {"count": workgroups * 256, "fill": 1}}
        shader: str = os.fspath(BENCHES / "block_scan.wgsl")
        path.write_text(json.dumps({"shader": shader, "buffers": buffers, "passes": [{"workgroups": [workgroups]}]}))
        return path

    commands: list[Command] = [block_scan(binary, scenario(workgroups)) for workgroups in (256, 2560, 25600)]
    rounds = [[run(command).seconds for command in commands[:2]] for _round in range(ROUNDS * 2)]
    small, large = (median(times) for times in zip(*rounds))
    yield Row("Ten times the threads", f"{milliseconds(large)}: {large / small:.1f}× the time", "11×", large <= 11 * small)
    peaks: list[int] = [with_peak(command)[1] for command in commands]
    growth: float = (peaks[2] - peaks[1]) / ((25600 - 2560) * 256 * 4)
    sizes: str = ", ".join(f"{peak / 2**20:.0f}" for peak in peaks)
    yield Row("Peak memory at 1, 10 and 100 times the threads", f"{sizes} MiB: {growth:.1f} bytes for each byte of buffer")


def lessons(binary: Path, scratch: Path) -> Iterator[Row]:
    names: list[str] = [line.split()[0] for line in run([binary, "lessons"]).output.splitlines()]
    check: Command = ["env", f"XDG_CACHE_HOME={scratch}", binary, "check"]
    first: dict[str, float] = {name: run([*check, name]).seconds for name in names}
    later: dict[str, float] = {name: median(run([*check, name]).seconds for _run in range(3)) for name in names}
    for what, times in [(f"`check` of the slowest of {len(names)} lessons", later), ("The same with nothing cached", first)]:
        slowest: str = max(names, key=times.__getitem__)
        measured: str = f"{milliseconds(times[slowest])} (`{slowest}`); median {milliseconds(median(times.values()))}"
        yield Row(what, measured, "300 ms", times[slowest] < 0.3)
