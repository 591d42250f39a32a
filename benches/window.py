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

from screen import SETTLE_SECONDS, Action, virtual_screen
from timing import ROOT, Command, Row, milliseconds, whole_milliseconds

STARTS: int = 6
MAX_START_SECONDS: int = 1

SAVES: int = 11
LESSON: str = "masked_scan"
EDITED_EXPRESSION: str = "items[thread]"


@dataclass
class Engine:
    description: str
    options: list[str]
    max_seconds: float

    def row(self, end: str, seconds: float) -> Row:
        what: str = f"Saving, {self.description}, until {end}"
        return Row(what, milliseconds(seconds), whole_milliseconds(self.max_seconds), seconds < self.max_seconds)


ENGINES: list[Engine] = [
    Engine("simulated", ["--engine", "sim"], max_seconds=0.05),
    Engine("captured on lavapipe", ["--engine", "gpu", "--device", "lavapipe"], max_seconds=0.15),
]


def start(binary: Path, scratch: Path) -> Iterator[Row]:
    """The first start is reported apart, since it finds the driver's cache of shaders empty."""
    times: list[float] = []
    with virtual_screen(scratch) as screen:
        for _ in range(STARTS):
            with screen.showing([binary, "--device", "lavapipe"]) as seconds:
                times.append(seconds)
    first: float = times[0]
    later: float = median(times[1:])
    yield Row(
        "Start until the first lesson is drawn",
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


def seconds_until_built(stopwatch: Command, saves: list[Action]) -> list[float]:
    """Times each save with `lanescope stopwatch`, which has no display, and prints a line when a frame is built."""
    times: list[float] = []
    with subprocess.Popen(stopwatch, stdout=subprocess.PIPE, text=True) as window:
        assert window.stdout
        assert window.stdout.readline(), "the first run failed"
        for save in saves:
            time.sleep(SETTLE_SECONDS)
            saved_at: float = time.perf_counter()
            save()
            assert window.stdout.readline(), "the run failed"
            times.append(time.perf_counter() - saved_at)
        window.kill()
    return times


def saving(binary: Path, scratch: Path) -> Iterator[Row]:
    for folder in ("scenarios", "shaders"):
        shutil.copytree(ROOT / folder, scratch / folder)
    scenario: Path = scratch / "scenarios" / f"{LESSON}.json"
    shader: Path = scratch / "shaders" / f"{LESSON}.wgsl"
    source: str = shader.read_text()

    with virtual_screen(scratch) as screen:
        for engine in ENGINES:
            stopwatch: Command = [binary, "stopwatch", scenario, *engine.options]
            built: list[float] = seconds_until_built(stopwatch, random_saves(shader, source))
            with screen.showing([binary, scenario, *engine.options]):
                drawn: list[float] = [screen.seconds_until_drawn(save) for save in random_saves(shader, source)]
            yield engine.row("the frame is built", median(built))
            yield engine.row("lavapipe has drawn it", median(drawn))
