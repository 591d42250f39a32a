"""A virtual screen, whose pixels show when a window has been drawn."""

import mmap
import os
import subprocess
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path

from timing import Command

WIDTH: int = 1440
HEIGHT: int = 900
PIXEL_BYTES: int = 4

# Only these pixels are watched. They lie in the window's view, clear of what changes later: the bar that shows progress,
# the results of other wave sizes, and the tooltip under the pointer, which rests in the middle of the screen.
WATCHED_ROWS: range = range(150, 620, 9)
WATCHED_COLUMNS: range = range(900, 1100)

# A picture that stays the same for this long is taken to be final.
SETTLE_SECONDS: float = 1.0
TIMEOUT_SECONDS: float = 60.0
POLL_SECONDS: float = 0.001
CLOSE_SECONDS: float = 0.2

Action = Callable[[], object]


class Screen:
    def __init__(self, framebuffer: Path, environment: dict[str, str]) -> None:
        with framebuffer.open("rb") as file:
            self.framebuffer: mmap.mmap = mmap.mmap(file.fileno(), 0, access=mmap.ACCESS_READ)
        self.environment: dict[str, str] = environment

    def watched_pixels(self) -> bytes:
        row_bytes: int = WIDTH * PIXEL_BYTES
        # Xvfb's file has a header, and the pixels come last.
        header_bytes: int = len(self.framebuffer) - HEIGHT * row_bytes
        rows: list[bytes] = []
        for row in WATCHED_ROWS:
            start: int = header_bytes + row * row_bytes
            end: int = start + WATCHED_COLUMNS.stop * PIXEL_BYTES
            rows.append(self.framebuffer[start + WATCHED_COLUMNS.start * PIXEL_BYTES : end])
        return b"".join(rows)

    def seconds_until_drawn(self, action: Action) -> float:
        """Measures from the start of `action` to the last change of the pixels that follows it."""
        previous: bytes = self.watched_pixels()
        start: float = time.perf_counter()
        last_change: float | None = None
        action()
        while last_change is None or time.perf_counter() - last_change < SETTLE_SECONDS:
            assert time.perf_counter() - start < TIMEOUT_SECONDS, "the window drew nothing"
            time.sleep(POLL_SECONDS)
            current: bytes = self.watched_pixels()
            if current != previous:
                previous = current
                last_change = time.perf_counter()
        return last_change - start

    @contextmanager
    def showing(self, command: Command) -> Iterator[float]:
        """Keeps a window open, and yields the seconds from its start until it was drawn."""
        windows: list[subprocess.Popen[bytes]] = []

        def open_window() -> None:
            windows.append(subprocess.Popen(command, env=self.environment, stderr=subprocess.DEVNULL))

        try:
            yield self.seconds_until_drawn(open_window)
        finally:
            for window in windows:
                window.kill()
                window.wait()
            time.sleep(CLOSE_SECONDS)


@contextmanager
def virtual_screen(scratch: Path) -> Iterator[Screen]:
    """Starts Xvfb on a free display. Its windows start with no settings and an empty cache."""
    command: Command = ["Xvfb", "-displayfd", "1", "-noreset", "-nocursor"]
    command += ["-screen", "0", f"{WIDTH}x{HEIGHT}x24", "-fbdir", scratch]
    with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL, text=True) as server:
        try:
            assert server.stdout
            display: str = server.stdout.readline().strip()
            environment: dict[str, str] = dict(os.environ, DISPLAY=f":{display}", WAYLAND_DISPLAY="")
            for variable in ("XDG_DATA_HOME", "XDG_CACHE_HOME"):
                (scratch / variable).mkdir(exist_ok=True)
                environment[variable] = os.fspath(scratch / variable)
            yield Screen(scratch / "Xvfb_screen0", environment)
        finally:
            server.terminate()
