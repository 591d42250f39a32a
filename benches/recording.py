"""How much `lanescope record` slows a program down while it chooses none of its dispatches."""

from collections.abc import Iterator
from pathlib import Path
from statistics import median

from timing import ROOT, Command, Finished, Row, milliseconds, run

# The cases of the tests' Vulkan program that are timed.
WORK: dict[str, str] = {
    "bench_rerecorded": "Tiny dispatches, recorded for each submission",
    "bench_reused": "Tiny dispatches, in a reused command buffer",
    "bench_job": "Dispatches of a million threads",
}
# Each of these options leaves every dispatch out.
CHOICES: dict[str, Command] = {
    "by number": ["--dispatch", "4000000000"],
    "by kernel": ["--kernel", "no such kernel"],
    "paused": ["--on-signal"],
}
TURNS: int = 9
SECONDS_A_RUN: float = 2.0
MAX_SLOWDOWN: float = 0.05


def repeated(rounds: int, command: Command) -> Command:
    return ["env", f"ROUNDS={rounds}", *command]


def fit_rounds(program: Command) -> int:
    """Finds how many rounds keep the program busy for about `SECONDS_A_RUN`, besides its start."""
    start: float = min(run(repeated(1, program)).seconds for _ in range(3))
    rounds: int = 1
    busy: float = 0.0
    while busy < SECONDS_A_RUN / 4:
        rounds *= 2
        busy = run(repeated(rounds, program)).seconds - start
    return max(1, round(rounds * SECONDS_A_RUN / busy))


def take_turns(commands: dict[str, Command]) -> dict[str, list[Finished]]:
    """Runs each command `TURNS` times, with another one first in each turn. They must all print the same."""
    names: list[str] = list(commands)
    runs: dict[str, list[Finished]] = {name: [] for name in names}
    for turn in range(TURNS):
        first: int = turn % len(names)
        for name in names[first:] + names[:first]:
            runs[name].append(run(commands[name]))
    outputs: set[str] = {finished.output for finished_runs in runs.values() for finished in finished_runs}
    if len(outputs) != 1:
        raise SystemExit(f"The program's output differs between runs: {outputs}")
    return runs


def median_seconds(runs: list[Finished]) -> float:
    return median(finished.seconds for finished in runs)


def median_slowdown(runs: list[Finished], alone: list[Finished]) -> float:
    """Compares each run with the one of its own turn, so that a slow spell of the machine affects both."""
    return median(timed.seconds / reference.seconds for timed, reference in zip(runs, alone)) - 1


def printed(finished: Finished, key: str) -> str:
    """The value in the program's line "KEY: VALUE"."""
    return finished.output.split(f"{key}: ")[1].splitlines()[0]


def slowdown(record: Command, program: Command, title: str) -> Iterator[Row]:
    rounds: int = fit_rounds(program)
    commands: dict[str, Command] = {"alone": repeated(rounds, program), "again": repeated(rounds, program)}
    for name, options in CHOICES.items():
        commands[name] = repeated(rounds, [*record, *options, "--", *program])
    runs: dict[str, list[Finished]] = take_turns(commands)

    alone: list[Finished] = runs["alone"]
    dispatches: int = int(printed(alone[0], "dispatches"))
    noise: float = median_slowdown(runs["again"], alone)
    seconds: float = median_seconds(alone)
    yield Row(f"{title}: {dispatches:,} with no layer", f"{seconds:.2f} s, and {noise:+.1%} when run again")
    for name in CHOICES:
        slower: float = median_slowdown(runs[name], alone)
        yield Row(f"None chosen, {name}", f"{slower:+.1%}", f"At most {MAX_SLOWDOWN:.0%}", slower <= MAX_SLOWDOWN)


def fixed_cost(record: Command, program: Command) -> Row:
    recorded: Command = [*record, *CHOICES["by number"], "--", *program]
    runs: dict[str, list[Finished]] = take_turns({"alone": repeated(0, program), "recorded": repeated(0, recorded)})
    return Row(
        f"A program with no dispatches, under `record` and alone, on {printed(runs['alone'][0], 'device')}",
        f"{milliseconds(median_seconds(runs['recorded']))} against {milliseconds(median_seconds(runs['alone']))}",
    )


def not_chosen(binary: Path, scratch: Path, program: Path | None = None) -> Iterator[Row]:
    """`program` is the tests' Vulkan program. It is built if it is None."""
    if program is None:
        program = scratch / "program"
        run([ROOT / "tests/recorded/vulkan/build", program])
    program = program.resolve()
    record: Command = [binary, "record", "-o", scratch / "recording"]
    yield fixed_cost(record, [program, "bench_reused"])
    for case, title in WORK.items():
        yield from slowdown(record, [program, case], title)
