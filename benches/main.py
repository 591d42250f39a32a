"""Runs the benchmarks, and prints their table. `scripts/bench` installs and builds what this needs."""

import argparse
import tempfile
from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path

import capture
import growth
import recording
import simulator
import traces
import window
from timing import Row, hardware

# A benchmark takes the binary and an empty folder, and yields its rows of the table.
Benchmark = Callable[[Path, Path], Iterator[Row]]

BENCHMARKS: dict[str, Benchmark] = {
    "peers": simulator.peers,
    "matmul": simulator.matmul,
    "scaling": growth.scaling,
    "check": simulator.lessons,
    "save": window.saving,
    "start": window.start,
    "trace": traces.long_trace,
    "frames": traces.lesson_frames,
    "diff": traces.difference,
    "record": recording.not_chosen,
}


def parse_arguments() -> argparse.Namespace:
    parser: argparse.ArgumentParser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("binary", type=Path)
    parser.add_argument("--only", nargs="*", choices=list(BENCHMARKS), default=list(BENCHMARKS))
    parser.add_argument("--radix-sort", type=Path, metavar="HLSL", help="also time the GPU, on this kernel")
    parser.add_argument("--first-capture", type=Path, nargs="+", default=[], metavar="FILE", help="also time these")
    parser.add_argument("--program", type=Path, help="the tests' Vulkan program, if it is already built")
    return parser.parse_args()


def main() -> int:
    """Returns the exit status, which is 1 if a target was missed."""
    arguments: argparse.Namespace = parse_arguments()
    benchmarks: dict[str, Benchmark] = BENCHMARKS | {"record": partial(recording.not_chosen, program=arguments.program)}
    chosen: list[Benchmark] = [benchmarks[name] for name in arguments.only]
    if arguments.radix_sort:
        chosen.append(partial(capture.local_sort, shader=arguments.radix_sort.resolve()))
    for scenario in arguments.first_capture:
        chosen.append(partial(capture.first_capture, scenario=scenario.resolve()))

    print(f"On {hardware()}\n\n| What | Measured | Target | |\n|---|---|---|---|")
    missed: bool = False
    for benchmark in chosen:
        with tempfile.TemporaryDirectory() as scratch:
            for row in benchmark(arguments.binary.resolve(), Path(scratch)):
                print(row, flush=True)
                if row.met is False:
                    missed = True
    return 1 if missed else 0


if __name__ == "__main__":
    raise SystemExit(main())
