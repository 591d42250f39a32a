"""What probes cost on a real GPU, and how fast their records come back."""

import json
import os
from collections.abc import Iterator
from pathlib import Path
from statistics import median
from typing import Any

from timing import Row, milliseconds, run

WORKGROUPS: int = 4096
PAIRS: int = 2_097_152


def local_sort(binary: Path, scratch: Path, shader: Path) -> Iterator[Row]:
    histogram = {"count": WORKGROUPS * 16}
    buffers = {
        "SortCB": {"data": {"m_numGroups": WORKGROUPS}},
        "sortDataIn": {"count": PAIRS, "random": {"seed": 1}},
        "ldsHistogramOut0": histogram,
        "ldsHistogramOut1": histogram,
    }
    passes = [{"entry": "LocalSortKernel", "workgroups": [WORKGROUPS]}]
    scenario: Path = scratch / "local_sort.json"
    scenario.write_text(json.dumps({"shader": os.fspath(shader), "buffers": buffers, "passes": passes}))

    def capture(*options: str) -> dict[str, Any]:
        return json.loads(run([binary, "run", scenario, "--engine", "gpu", "--json", *options]).output)

    reports: list[dict[str, Any]] = [capture("--time", "50") for _run in range(3)]
    reference: str = " and ".join(sorted({report["reference"] for report in reports}))
    plain, probed = (median(report["timings"][0][f"{build}_gpu_seconds"] for report in reports) for build in ("plain", "probed"))
    measured: str = f"{probed * 1e6:.1f} µs against {plain * 1e6:.1f} µs: {probed / plain:.2f}×"
    yield Row(f"Probed against {reference}, one workgroup recording, on {reports[0]['device']}", measured, "1.5×", probed <= 1.5 * plain)

    timings = [capture("--time", "1", "--workgroup", "0..256")["timings"][0] for _run in range(3)]
    values, seconds = timings[0]["lane_values"], median(timing["capture_seconds"] for timing in timings)
    measured = f"{values / seconds / 1e6:.0f} million a second ({values / 1e6:.1f} million in {milliseconds(seconds)})"
    yield Row("Lane values read back and decoded, 256 recording", measured, "100 million", values / seconds >= 1e8)
