"""The real window on lavapipe, timed by watching the pixels of a virtual screen."""

import mmap
import os
import secrets
import shutil
import subprocess
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import partial
from pathlib import Path
from statistics import median

from timing import ROOT, Command, Row, milliseconds

WIDTH: int = 1440
HEIGHT: int = 900
# Rows and columns of the view, clear of the bar that shows progress.
ROWS: range = range(150, 620, 9)
LEFT: int = 700
SETTLED: float = 1.0
LESSON: str = "masked_scan"
EDITED: str = "items[thread]"


class Screen:
    def __init__(self, file: Path, environment: dict[str, str]) -> None:
        with file.open("rb") as opened:
            self.pixels: mmap.mmap = mmap.mmap(opened.fileno(), 0, access=mmap.ACCESS_READ)
        self.environment: dict[str, str] = environment

    def view(self) -> bytes:
        top: int = len(self.pixels) - WIDTH * HEIGHT * 4
        return b"".join(self.pixels[top + (y * WIDTH + LEFT) * 4 : top + (y + 1) * WIDTH * 4] for y in ROWS)

    def until_drawn(self, cause: Callable[[], object]) -> float:
        """The seconds from `cause` until the view has the pixels that it then keeps."""
        last: bytes = self.view()
        start: float = time.perf_counter()
        changed: float | None = None
        cause()
        while changed is None or time.perf_counter() - changed < SETTLED:
            assert time.perf_counter() - start < 60, "the window drew nothing"
            time.sleep(0.001)
            if (now := self.view()) != last:
                last, changed = now, time.perf_counter()
        return changed - start

    @contextmanager
    def showing(self, command: Command, **variables: str) -> Iterator[float]:
        """Gives the seconds from the start until it was drawn."""
        opened: list[subprocess.Popen[bytes]] = []
        environment: dict[str, str] = self.environment | variables
        try:
            yield self.until_drawn(lambda: opened.append(subprocess.Popen(command, env=environment, stderr=subprocess.DEVNULL)))
        finally:
            for window in opened:
                window.kill()
                window.wait()
            time.sleep(0.2)


@contextmanager
def virtual_screen(scratch: Path) -> Iterator[Screen]:
    command: Command = ["Xvfb", "-displayfd", "1", "-noreset", "-nocursor", "-screen", "0", f"{WIDTH}x{HEIGHT}x24", "-fbdir", scratch]
    with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL, text=True) as server:
        try:
            assert server.stdout
            own = {"DISPLAY": f":{server.stdout.readline().strip()}", "WAYLAND_DISPLAY": ""}
            folders = {name: os.fspath(scratch / name) for name in ("XDG_DATA_HOME", "XDG_CACHE_HOME")}
            for folder in folders.values():
                os.makedirs(folder, exist_ok=True)
            yield Screen(scratch / "Xvfb_screen0", dict(os.environ) | own | folders)
        finally:
            server.terminate()


def start(binary: Path, scratch: Path) -> Iterator[Row]:
    """The first start finds the driver's cache of shaders empty."""
    times: list[float] = []
    with virtual_screen(scratch) as screen:
        for _run in range(6):
            with screen.showing([binary, "--device", "lavapipe"]) as seconds:
                times.append(seconds)
    measured: str = f"{milliseconds(median(times[1:]))}; the very first time {milliseconds(times[0])}"
    yield Row("Start until the first lesson is drawn", measured, "1 s", max(times[0], median(times[1:])) < 1)


def until_built(command: Command, saves: list[Callable[[], object]]) -> list[float]:
    """The seconds from each save until a window with no display has built its frame."""
    times: list[float] = []
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as window:
        assert window.stdout and window.stdout.readline()
        for save in saves:
            time.sleep(SETTLED)
            start: float = time.perf_counter()
            save()
            assert window.stdout.readline(), "the run failed"
            times.append(time.perf_counter() - start)
        window.kill()
    return times


def saving(binary: Path, scratch: Path) -> Iterator[Row]:
    """Each save makes a kernel that no cache has seen."""
    for folder in ("scenarios", "shaders"):
        shutil.copytree(ROOT / folder, scratch / folder)
    scenario, shader = scratch / "scenarios" / f"{LESSON}.json", scratch / "shaders" / f"{LESSON}.wgsl"
    source: str = shader.read_text()
    engines = [("simulated", ["--engine", "sim"], 0.05), ("captured on lavapipe", ["--engine", "gpu", "--device", "lavapipe"], 0.15)]

    def saves() -> list[Callable[[], object]]:
        edits: list[str] = [source.replace(EDITED, f"{EDITED} + {secrets.randbelow(10**6)}") for _save in range(11)]
        return [partial(shader.write_text, text) for text in edits]

    with virtual_screen(scratch) as screen:
        for name, options, limit in engines:
            built: float = median(until_built([binary, "stopwatch", scenario, *options], saves()))
            with screen.showing([binary, scenario, *options]):
                drawn: float = median(screen.until_drawn(save) for save in saves())
            for end, seconds in [("the frame is built", built), ("lavapipe has drawn it", drawn)]:
                yield Row(f"Saving, {name}, until {end}", milliseconds(seconds), f"{limit * 1e3:.0f} ms", seconds < limit)
