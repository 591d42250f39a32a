"""Times the real window on lavapipe: how long it takes to start, and to show a shader that was just saved."""

import secrets
import shutil
import subprocess
import time
from collections.abc import Iterator
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from statistics import median
from typing import IO

from screen import SETTLE_SECONDS, Action, virtual_screen
from timing import ROOT, Command, Row, milliseconds, whole_milliseconds

STARTS: int = 6
MAX_START_SECONDS: int = 1

SAVES: int = 11
LESSON: str = "masked_scan"
EDITED_EXPRESSION: str = "items[thread]"


MAX_BUILT_SECONDS: float = 0.016
ENGINES: dict[str, list[str]] = {
    "simulated": ["--engine", "sim"],
    "captured on lavapipe": ["--engine", "gpu", "--device", "lavapipe"],
}


@dataclass
class Built:
    """The seconds from a save to the first frame that shows it, and to the one with the run's own trace."""

    first: float
    last: float


def start(binary: Path, scratch: Path) -> Iterator[Row]:
    """The first start is reported apart, since it finds the driver's cache of shaders empty."""
    times: list[float] = []
    with virtual_screen(scratch) as screen:
        for _ in range(STARTS):
            with screen.showing([binary, LESSON, "--engine", "gpu", "--device", "lavapipe"]) as seconds:
                times.append(seconds)
    first: float = times[0]
    later: float = median(times[1:])
    yield Row(
        "Start until a lesson is drawn",
        f"{milliseconds(later)}; the very first time {milliseconds(first)}",
        f"{MAX_START_SECONDS} s",
        max(first, later) < MAX_START_SECONDS,
    )


def random_saves(shader: Path, source: str) -> list[Action]:
    """Each of these saves the shader with a random number in it, which makes a kernel that no cache has seen."""
    saves: list[Action] = []
    for _ in range(SAVES):
        edited: str = source.replace(EDITED_EXPRESSION, f"{EDITED_EXPRESSION} + {secrets.randbelow(10**6)}")
        saves.append(partial(shader.write_text, edited))
    return saves


def wait_for_frames(lines: IO[str]) -> Built:
    start: float = time.perf_counter()
    line: str = lines.readline()
    first: float = time.perf_counter() - start
    if line.startswith("preview"):
        line = lines.readline()
    assert line, "the run failed"
    return Built(first, time.perf_counter() - start)


def seconds_until_built(stopwatch: Command, saves: list[Action]) -> list[Built]:
    """Times each save with `lanescope stopwatch`, which has no display, and prints a line when a frame is built."""
    times: list[Built] = []
    with subprocess.Popen(stopwatch, stdout=subprocess.PIPE, text=True) as window:
        assert window.stdout
        wait_for_frames(window.stdout)
        for save in saves:
            time.sleep(SETTLE_SECONDS)
            save()
            times.append(wait_for_frames(window.stdout))
        window.kill()
    return times


def saving(binary: Path, scratch: Path) -> Iterator[Row]:
    for folder in ("references", "scenarios", "shaders"):
        shutil.copytree(ROOT / folder, scratch / folder)
    scenario: Path = scratch / "scenarios" / f"{LESSON}.json"
    shader: Path = scratch / "shaders" / f"{LESSON}.wgsl"
    source: str = shader.read_text()

    with virtual_screen(scratch) as screen:
        for engine, options in ENGINES.items():
            stopwatch: Command = [binary, "stopwatch", scenario, *options]
            built: list[Built] = seconds_until_built(stopwatch, random_saves(shader, source))
            with screen.showing([binary, scenario, *options]):
                drawn: list[float] = [screen.seconds_until_drawn(save) for save in random_saves(shader, source)]
            first: float = median(one.first for one in built)
            last: float = median(one.last for one in built)
            target: str = whole_milliseconds(MAX_BUILT_SECONDS)
            what: str = f"Saving, {engine}, until a frame is built"
            yield Row(what, milliseconds(first), target, first < MAX_BUILT_SECONDS)
            if "gpu" in options:
                yield Row("The same until the frame with the capture is built", milliseconds(last))
            yield Row("The same until lavapipe has drawn the last frame", milliseconds(median(drawn)))
