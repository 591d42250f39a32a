"""How the simulator's time and memory grow with the work: more threads, more workgroups and a longer kernel."""

from collections.abc import Iterator
from pathlib import Path

from simulator import WORKGROUP_SIZE, WORKGROUPS, simulate
from timing import BENCHES, MIB, Command, JsonObject, Row, medians_in_turns, milliseconds, run_with_peak, write_scenario

ITEM_BYTES: int = 4
LAST_BLOCK_WORKGROUP_SIZE: int = 64
LOOK_BACK_TILE: int = 256
LOOK_BACK_TILES: int = 39_063

FUNCTIONS_A_CHAIN: int = 20
MIXES_A_FUNCTION: int = 9

MAX_GROWTH_WITH_THREADS: int = 11
MAX_GROWTH: int = 12
MAX_BYTES_A_BYTE: int = 5


def block_scan(scratch: Path, workgroups: int) -> Path:
    buffers: JsonObject = {"items": {"count": workgroups * WORKGROUP_SIZE, "fill": 1}}
    path: Path = scratch / f"scan{workgroups}.json"
    return write_scenario(path, BENCHES / "block_scan.wgsl", buffers, {"workgroups": [workgroups]})


def last_block(scratch: Path, workgroups: int) -> Path:
    items: int = workgroups * LAST_BLOCK_WORKGROUP_SIZE
    buffers: JsonObject = {"x": {"count": items, "fill": 1}, "partial": {"count": workgroups}, "C": {"fill": 0}}
    path: Path = scratch / f"last_block{workgroups}.json"
    expect: JsonObject = {"C": [workgroups, items]}
    return write_scenario(path, BENCHES / "last_block.comp", buffers, {"workgroups": [workgroups]}, expect)


def long_kernel(scratch: Path, functions: int) -> Path:
    """Each function has 15 lines, and calls the one before it, unless it starts a chain."""
    lines: list[str] = ["@group(0) @binding(0) var<storage, read_write> o: array<u32>;"]
    for function in range(functions):
        lines += [f"fn f{function}(x: u32) -> u32 {{", "  var v = x;"]
        for mix in range(MIXES_A_FUNCTION):
            odd: int = 2 * (function * MIXES_A_FUNCTION + mix) + 3
            lines.append(f"  v = (v ^ (v >> {mix + 3}u)) * {odd}u;")
        earlier: str = f"f{function - 1}(v)" if function % FUNCTIONS_A_CHAIN else "1u"
        lines += ["  v += subgroupAdd(v & 1u);", f"  v += {earlier};", "  return v;", "}"]
    lines += ["@compute @workgroup_size(64) fn main(@builtin(local_invocation_index) t: u32) {", "  var v = t;"]
    lines += [f"  v = f{last}(v);" for last in range(FUNCTIONS_A_CHAIN - 1, functions, FUNCTIONS_A_CHAIN)]
    lines += ["  o[t] = v;", "}"]
    path: Path = scratch / f"long{functions}.wgsl"
    path.write_text("\n".join(lines))
    return path


def growth_row(what: str, binary: Path, small_file: Path, large_file: Path, limit: int) -> Row:
    small, large = medians_in_turns([simulate(binary, small_file), simulate(binary, large_file)])
    measured: str = f"{milliseconds(large)} against {milliseconds(small)}: {large / small:.1f}×"
    return Row(what, measured, f"{limit}×", large <= limit * small)


def scan_memory(binary: Path, scratch: Path) -> Row:
    peaks: dict[int, int] = {}
    for scale in (1, 10, 100):
        peaks[scale] = run_with_peak(simulate(binary, block_scan(scratch, scale * WORKGROUPS))).peak_bytes
    added_buffer_bytes: int = (100 - 10) * WORKGROUPS * WORKGROUP_SIZE * ITEM_BYTES
    growth: float = (peaks[100] - peaks[10]) / added_buffer_bytes
    sizes: str = ", ".join(f"{peak / MIB:.0f}" for peak in peaks.values())
    measured: str = f"{sizes} MiB: {growth:.1f} bytes for each byte of buffer"
    return Row("Peak memory of `block_scan` at 1, 10 and 100 times the threads", measured)


def look_back_memory(binary: Path, scratch: Path) -> Row:
    items: int = LOOK_BACK_TILES * LOOK_BACK_TILE
    buffers: JsonObject = {
        "items": {"count": items, "fill": 1},
        "sums": {"count": items},
        "status": {"count": LOOK_BACK_TILES},
        "next_tile": 0,
    }
    expect: JsonObject = {"sums": {"iota": 1, "count": items}}
    only_pass: JsonObject = {"workgroups": [LOOK_BACK_TILES]}
    scenario: Path = write_scenario(scratch / "look_back.json", BENCHES / "look_back.wgsl", buffers, only_pass, expect)
    scan: Command = simulate(binary, scenario)
    peak: int = run_with_peak(scan).peak_bytes
    ratio: float = peak / ((2 * items + LOOK_BACK_TILES) * ITEM_BYTES)
    measured: str = f"{peak / MIB:.0f} MiB: {ratio:.1f} bytes for each byte of buffer"
    target: str = f"{MAX_BYTES_A_BYTE} bytes"
    return Row("Peak memory of `look_back`, 10 million items", measured, target, ratio <= MAX_BYTES_A_BYTE)


def scaling(binary: Path, scratch: Path) -> Iterator[Row]:
    scans: list[Path] = [block_scan(scratch, WORKGROUPS), block_scan(scratch, 10 * WORKGROUPS)]
    yield growth_row("`block_scan`, ten times the threads", binary, scans[0], scans[1], MAX_GROWTH_WITH_THREADS)
    sums: list[Path] = [last_block(scratch, 1200), last_block(scratch, 12_000)]
    yield growth_row("`last_block`, 12,000 workgroups against 1,200", binary, sums[0], sums[1], MAX_GROWTH)
    kernels: list[Path] = [long_kernel(scratch, 100), long_kernel(scratch, 1000)]
    yield growth_row("A WGSL kernel of 15,000 lines against 1,500", binary, kernels[0], kernels[1], MAX_GROWTH)
    yield scan_memory(binary, scratch)
    yield look_back_memory(binary, scratch)
