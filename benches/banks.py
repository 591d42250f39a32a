"""Whether a real GPU ranks accesses to shared memory as `lanescope cost` does: `python3 benches/banks.py BINARY`."""

import argparse
import json
import tempfile
from dataclasses import dataclass
from itertools import permutations
from pathlib import Path

from timing import BENCHES, JsonObject, run, write_scenario

LANES: range = range(32)
WORKGROUPS: int = 2048
ROUNDS: int = 512
REPEATS: int = 20
# No sum of the tile's small numbers comes to this.
NEVER: int = 0xFFFFFFFF


@dataclass
class Case:
    element: str
    pattern: str
    starts: list[int]


@dataclass
class Measured:
    case: Case
    device: str
    ways: int
    transactions: float
    seconds: float


def strided(element: str, strides: list[int]) -> list[Case]:
    return [Case(element, f"stride {stride}", [stride * lane for lane in LANES]) for stride in strides]


def interleaved(element: str, runs: int) -> Case:
    """The lanes of `stride 1` in another order. Over all 32 lanes it asks the same of each bank; turn by turn it does not."""
    return Case(element, f"{runs} interleaved runs", [lane % runs * (32 // runs) + lane // runs for lane in LANES])


CASES: list[Case] = [
    *strided("u32", [1, 2, 4, 8, 16, 32, 33]),
    *strided("vec2u", [1, 2, 16, 17]),
    interleaved("vec2u", 2),
    *strided("vec4u", [1, 2, 8, 9]),
    interleaved("vec4u", 4),
]


def scenario(path: Path, case: Case, workgroups: int, rounds: int) -> Path:
    buffers: JsonObject = {"parameters": {"data": [rounds, NEVER]}, "starts": {"data": case.starts}, "out": {}}
    return write_scenario(path, BENCHES / "banks.wgsl", buffers, {"workgroups": [workgroups]})


def measure(binary: Path, scratch: Path, case: Case) -> Measured:
    options: list[str] = ["-D", f"ELEMENT={case.element}", "--json"]
    small: Path = scenario(scratch / "small.json", case, workgroups=1, rounds=1)
    lines: list[JsonObject] = json.loads(run([binary, "cost", small, "--wave-size", "32", *options]).output)["lines"]
    line: JsonObject = next(line for line in lines if line["text"].startswith("sum ^="))
    loads: int = line["text"].count("tile[") * line["steps"]

    large: Path = scenario(scratch / "large.json", case, WORKGROUPS, ROUNDS)
    timed: JsonObject = json.loads(run([binary, "run", large, "--engine", "gpu", "--time", str(REPEATS), *options]).output)
    if timed["reference"] != "untouched" or timed["wave_size"] != len(LANES):
        raise SystemExit(f"this needs a GPU that runs the untouched kernel in waves of {len(LANES)}")
    seconds: float = timed["timings"][0]["plain_gpu_seconds"]
    return Measured(case, timed["device"], line["bank_ways"], line["shared"]["transactions"] / loads, seconds)


def main() -> int:
    """Returns the exit status, which is 1 if a case with fewer transactions than another is not faster."""
    parser: argparse.ArgumentParser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("binary", type=Path)
    binary: Path = parser.parse_args().binary.resolve()
    with tempfile.TemporaryDirectory() as scratch:
        results: list[Measured] = [measure(binary, Path(scratch), case) for case in CASES]

    print(f"On {results[0].device}\n")
    print("| Element | Lanes | `bank_ways` | Transactions of a load | GPU time | Against the first |\n|---|---|---|---|---|---|")
    for own in results:
        counts: str = f"{own.ways} | {own.transactions:g}"
        times: str = f"{own.seconds * 1e6:.0f} µs | {own.seconds / results[0].seconds:.2f}×"
        print(f"| `{own.case.element}` | {own.case.pattern} | {counts} | {times} |")

    misranked: int = sum(a.transactions < b.transactions and a.seconds >= b.seconds for a, b in permutations(results, 2))
    print(f"\nPairs that the GPU ranks otherwise: {misranked}")
    return 1 if misranked else 0


if __name__ == "__main__":
    raise SystemExit(main())
