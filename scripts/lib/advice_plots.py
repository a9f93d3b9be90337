"""The pictures of `partita advise` and `partita profile`."""

import math
from collections.abc import Iterator
from typing import Union

from matplotlib.colors import LogNorm
from matplotlib.patches import Rectangle

from lib import plots
from lib.files import Report
from lib.plots import Plot
from lib.tables import as_seconds

MOST_BARS = 25
LONGEST_LABEL = 44


def pack_order(pack: Union[int, str]) -> tuple[bool, Union[int, str]]:
    return isinstance(pack, str), pack


def heat_map(sweep: Report, points: list[Report], advice: Report, norm: LogNorm) -> Plot:
    blocks = list(dict.fromkeys(point["sides"] for point in points))
    packs = sorted({point["pack"] for point in points}, key=pack_order)
    strategy = "the library" if advice["strategy"] == "fused" else advice["strategy"]
    title = f"{sweep['workload']} with {strategy}: time of a step, with the advice framed"
    axes = plots.new_axes(title, 1.6 + 0.5 * len(blocks))
    times = [[math.nan] * len(packs) for _ in blocks]
    for point in points:
        row, column = blocks.index(point["sides"]), packs.index(point["pack"])
        seconds = times[row][column] = point["seconds"]["median"]
        ink = "white" if norm(seconds) > 0.45 else "black"
        axes.text(column, row, as_seconds(seconds), ha="center", va="center", color=ink)
        if seconds == advice["seconds"]["median"]:
            corner = (column - 0.47, row - 0.45)
            axes.add_patch(Rectangle(corner, 0.94, 0.9, fill=False, edgecolor=ink, linewidth=2))
    axes.imshow(times, cmap="cividis_r", norm=norm, aspect="auto")
    axes.set_xticks(range(len(packs)), packs)
    axes.set_yticks(range(len(blocks)), blocks)
    axes.set(xlabel="boxes in a launch; a blank is not timed, or is the same as all")
    axes.set(ylabel="cells along a block's side")
    return plots.plot_of(axes)


def of_advice(sweep: Report) -> Iterator[Plot]:
    """The maps share a colour scale, so that they can be compared."""
    chained = [point | {"pack": "all, chained"} for point in sweep.get("chain_points", [])]
    maps = {"advice": sweep["points"], "library_advice": sweep["library_points"] + chained}
    if sweep["points"] == sweep["library_points"]:
        del maps["advice"]
    times = [point["seconds"]["median"] for points in maps.values() for point in points]
    for advice, points in maps.items():
        if points:
            norm = LogNorm(min(times), max(*times, 1.5 * min(times)))
            yield heat_map(sweep, points, sweep[advice], norm)


def short_label(label: str) -> str:
    text = "".join(character if character.isprintable() else "?" for character in label)
    half = LONGEST_LABEL // 2
    return text if len(text) <= LONGEST_LABEL else f"{text[:half]}...{text[3 - half :]}"


def of_profile(profile: Report) -> Iterator[Plot]:
    """A bar for each group of kernels, and on it what as many empty launches take."""
    groups = [group | {"label": group["name"]} for group in profile.get("groups", [])]
    groups = groups or profile["kernels"]
    kernels = groups[:MOST_BARS]
    if not kernels:
        return
    some = f", the longest {len(kernels)}" if len(kernels) < len(groups) else ""
    title = f"Time in each kernel or group of kernels{some}"
    axes = plots.new_axes(title, 1.3 + 0.28 * len(kernels), 9)
    rows = range(len(kernels))
    axes.barh(rows, [kernel["seconds"] for kernel in kernels], color=plots.GREY)
    if cost := profile["launch_seconds"]:
        launching = [min(kernel["seconds"], cost * kernel["launches"]) for kernel in kernels]
        colour = plots.COLOURS["separate"]
        axes.barh(rows, launching, color=colour, label="as many empty launches")
        axes.legend(frameon=False, loc="lower right")
    for row, kernel in enumerate(kernels):
        text = f"  {as_seconds(kernel['seconds'])} in {kernel['launches']:,}"
        axes.text(kernel["seconds"], row, text, va="center", size="small")
    axes.set_yticks(rows, [short_label(kernel["label"]) for kernel in kernels])
    axes.set(
        ylim=(len(kernels) - 0.4, -0.6), xlabel="seconds; beside each bar are its time and launches"
    )
    axes.margins(x=0.3)
    yield plots.plot_of(axes)
