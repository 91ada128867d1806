"""Draws our speed over the fastest peer's against private work, for two contending threads.

    chart.py RUN.json... >docs/contention.svg

A run comes from `cargo bench --bench targets -- --json` or `asm-atomics bench --threads 2 --json`.
Each point is the median of the runs. Near and far placements of the threads get a panel each, but
the rarer one is left out if the runs lack some of its points.
"""

import json
import math
import sys
from collections.abc import Iterator
from pathlib import Path
from statistics import median
from typing import NamedTuple

SERIES = {
    ("raise_to", "u64"): ("running maximum", "#0072b2"),
    ("counter_add", "u64"): ("Counter::add", "#009e73"),
    ("update", "u64"): ("update", "#cc79a7"),
    ("fetch_add", "f64"): ("f64 add", "#d55e00"),
    ("fetch_add", "u128"): ("u128 add", "#e69f00"),
}
PANEL, PLOT_WIDTH, TOP, PLOT_HEIGHT = 400, 310, 60, 260
RATIOS = (0.5, 1, 2, 4, 8)


class Point(NamedTuple):
    row: tuple[str, str]
    private_ns: int
    handover_ns: float
    speedup: float


def read(path: str) -> Iterator[Point]:
    run = json.loads(Path(path).read_text())
    if run["version"] != 1 or not run["machine"] or run["machine"]["emulator"]:
        sys.exit(f"{path}: this is not version 1 with times from a real CPU")
    for timing in run["timings"]:
        row = timing["op"], timing["type"]
        if timing.get("threads") == 2 and timing["handover_ticks"] and row in SERIES:
            ours, *peers = (score["ticks"]["median"] for score in timing["scores"])
            handover = timing["handover_ticks"] / run["machine"]["ticks_per_ns"]
            yield Point(row, timing["private_ns"], handover, min(peers) / ours)


def placements(points: list[Point]) -> list[list[Point]]:
    """The points, split in the middle if some handovers take over twice as long as others."""
    quickest, slowest = (pick(point.handover_ns for point in points) for pick in (min, max))
    limit = math.sqrt(quickest * slowest) if slowest > 2 * quickest else slowest
    near = [point for point in points if point.handover_ns <= limit]
    far = [point for point in points if point.handover_ns > limit]
    if {point[:2] for point in near} == {point[:2] for point in far}:
        return [near, far]
    return [max(near, far, key=len)]


def text(x: float, y: float, words: object, anchor: str = "middle", colour: str = "#222") -> str:
    return f'<text x="{x:.0f}" y="{y:.0f}" text-anchor="{anchor}" fill="{colour}">{words}</text>'


def height(ratio: float) -> float:
    return TOP + PLOT_HEIGHT * math.log(RATIOS[-1] / ratio) / math.log(RATIOS[-1] / RATIOS[0])


def panel(points: list[Point], left: int) -> Iterator[str]:
    works = sorted({point.private_ns for point in points})
    xs = {work: left + PLOT_WIDTH * i / max(len(works) - 1, 1) for i, work in enumerate(works)}
    middle, bottom = left + PLOT_WIDTH / 2, TOP + PLOT_HEIGHT
    handover = median(point.handover_ns for point in points)
    yield text(middle, TOP - 12, f"cores {handover:.0f} ns apart")
    yield text(middle, bottom + 38, "private work between operations, ns")
    for ratio in RATIOS:
        stroke = "#222" if ratio == 1 else "#ddd"
        yield f'<path d="M{left} {height(ratio):.0f}h{PLOT_WIDTH}" stroke="{stroke}"/>'
        yield text(left - 8, height(ratio) + 4, f"{ratio}×", "end")
    for work, x in xs.items():
        yield text(x, bottom + 18, work)
    for row, (_, colour) in SERIES.items():
        runs = {x: [p.speedup for p in points if p[:2] == (row, work)] for work, x in xs.items()}
        line = " ".join(f"{x:.0f},{height(median(run)):.0f}" for x, run in runs.items() if run)
        yield f'<polyline points="{line}" fill="none" stroke="{colour}" stroke-width="2.5"/>'


def chart(panels: list[list[Point]]) -> Iterator[str]:
    width, legend = 2 * PANEL, TOP + PLOT_HEIGHT + 68
    size = f'width="{width}" height="{legend + 16}"'
    yield f'<svg xmlns="http://www.w3.org/2000/svg" {size} font-family="sans-serif" font-size="13">'
    yield f'<rect {size} fill="white"/>'
    yield text(PANEL, 22, "Throughput over the fastest peer's, two threads on one word")
    margin = (width - len(panels) * PANEL) // 2
    for i, points in enumerate(panels):
        yield from panel(points, margin + i * PANEL + 55)
    for i, (name, colour) in enumerate(SERIES.values()):
        yield text(width * (i + 0.5) / len(SERIES), legend, f"━ {name}", colour=colour)
    yield "</svg>"


def main() -> None:
    points = [point for path in sys.argv[1:] for point in read(path)]
    if not points:
        sys.exit("usage: chart.py RUN.json..., where a run has timings on two threads")
    print(*chart(placements(points)), sep="\n")


if __name__ == "__main__":
    main()
