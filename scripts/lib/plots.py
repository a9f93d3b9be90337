"""The pictures of a run and of a study, and what all pictures share."""

import io
import textwrap
from collections import defaultdict
from collections.abc import Iterable, Iterator
from typing import Any, NamedTuple

import matplotlib
from matplotlib.collections import PolyCollection
from matplotlib.figure import Figure
from matplotlib.ticker import FuncFormatter, LogLocator, NullFormatter

from lib import findings
from lib.files import Report
from lib.findings import StudyRow
from lib.tables import as_seconds

# Paul Tol's "muted" scheme, which colour-blind readers can tell apart.
COLOURS = {
    "separate": "#CC6677",
    "instances": "#DDCC77",
    "graph": "#117733",
    "tasks": "#AA4499",
    "fused": "#332288",
    "padded": "#88CCEE",
    "team-per-box": "#999933",
    "team-per-row": "#44AA99",
    "box-loop": "#882255",
}
AXIS_NAMES = {
    "box": "size of a box",
    "partitions": "number of parts",
    "instances": "execution space instances",
    "threads": "OpenMP threads in each rank",
    "ranks": "MPI ranks",
    "unevenness": "unevenness of the boxes",
}
MARKERS = "osD^vP*X"
GREY = "#BBBBBB"

matplotlib.rcParams.update(
    {
        "text.parse_math": False,
        "svg.hashsalt": "partita",
        "axes.spines.top": False,
        "axes.spines.right": False,
    }
)


Style = dict[str, Any]
Curves = dict[str, list[StudyRow]]


class Plot(NamedTuple):
    title: str
    figure: Any


def new_axes(title: str, height: float = 4.2, width: float = 7.5) -> Any:
    axes = Figure(figsize=(width, height), layout="constrained").subplots()
    # matplotlib's own wrapping would take a user's $ for mathematics.
    axes.set_title(textwrap.fill(title, 52), loc="left")
    return axes


def plot_of(axes: Any) -> Plot:
    return Plot(axes.get_title("left").replace("\n", " "), axes.figure)


def rendered(plot: Plot, kind: str) -> bytes:
    """The same plot gives the same bytes."""
    data = io.BytesIO()
    plot.figure.savefig(data, format=kind, dpi=130, metadata={"Date": None})
    return data.getvalue()


def label_logarithms(axis: Any, text: Any) -> None:
    low, high = axis.get_view_interval()
    axis.set_major_locator(LogLocator(subs=(1, 2, 5) if high / low < 100 else (1,)))
    axis.set_major_formatter(FuncFormatter(lambda value, _: text(value)))
    axis.set_minor_formatter(NullFormatter())


def short_seconds(seconds: float) -> str:
    number, unit = as_seconds(seconds * (1 + 1e-9)).split()
    return f"{float(number.replace(',', '')):g} {unit}"


def whiskers(intervals: list[Report]) -> list[list[float]]:
    return [
        [abs(interval[end] - interval["median"]) for interval in intervals]
        for end in ("low", "high")
    ]


def best_of_each_strategy(report: Report, label: str) -> dict[tuple[str, str], Report]:
    """By kernel and the strategy's label. A loop over whole boxes is the only reference."""
    best: dict[tuple[str, str], Report] = {}
    for entry in report["results"] + report["references"]:
        if entry["label"] != label or not entry["seconds"] or not entry["verified"]:
            continue
        name = entry["id"][len(label) + 1 :].split("/")[0]
        if "strategy" in entry or name == "box-loop":
            key = ("lambda" if entry["id"].endswith("/lambda") else "tuned", name)
            if key not in best or entry["seconds"]["median"] < best[key]["seconds"]["median"]:
                best[key] = entry
    return dict(sorted(best.items(), key=lambda item: (item[0][0], item[1]["seconds"]["median"])))


def bars(report: Report, verdict: Report) -> Iterator[Plot]:
    """A workload's times with their 95% intervals, and the limit that bandwidth sets."""
    best = best_of_each_strategy(report, verdict["label"])
    if not best:
        return
    tuned = "As a chain" if verdict["workload"] == "euler" else "Tuned by hand"
    headings = {"lambda": "As plain lambdas", "tuned": tuned}
    axes = new_axes(
        f"{verdict['label']}: time of a step, with each strategy at its best policy",
        1.9 + 0.25 * len(best),
    )
    names: list[str] = []
    for (kernel, name), entry in best.items():
        if headings[kernel] not in names:
            names.append(headings[kernel])
        time, strategy = entry["seconds"], entry.get("strategy", name)
        colour = COLOURS.get(strategy, GREY)
        axes.barh(len(names), time["median"], xerr=whiskers([time]), color=colour)
        text = "  " + as_seconds(time["median"])
        axes.text(time["high"], len(names), text, va="center", size="small")
        names.append(f"{name} (the library)" if strategy == "fused" else name)
    axes.set_yticks(range(len(names)), names)
    axes.tick_params(axis="y", length=0)
    for tick in axes.get_yticklabels():
        tick.set_weight("bold" if tick.get_text() in headings.values() else "normal")
    times = [entry["seconds"] for entry in best.values()]
    least, most = min(time["low"] for time in times), max(time["high"] for time in times)
    if share := next(iter(best.values()))["share_of_limit"]:
        limit = times[0]["median"] * share
        meaning = f"only moving the data: {as_seconds(limit)}"
        axes.axvline(limit, color="black", linestyle="--", label=meaning)
        axes.legend(loc="upper right", frameon=False, borderpad=0)
        least = min(least, limit)
    axes.set(xscale="log", xlim=(least / 2, most * (2 * most / least) ** 0.18))
    axes.set(ylim=(len(names) - 0.4, -0.6))
    axes.set(xlabel="time of a step and its 95% interval, on a logarithmic scale")
    label_logarithms(axes.xaxis, short_seconds)
    yield plot_of(axes)


def layout_picture(report: Report) -> Plot:
    picture, dimensions = report["picture"], report["layout"]["dimensions"]
    plane = f" at k = {picture['k']:g}" if picture["k"] is not None else ""
    some = "" if picture["complete"] else f", the first {len(picture['boxes']):,} only"
    axes = new_axes(
        f"Boxes{plane}{some}, coloured by {picture['coloured_by']}", 3.5 if dimensions == 1 else 6
    )
    outlines, colours = [], []
    for number, (_, part, left, low, right, high) in enumerate(
        sorted(picture["boxes"], key=lambda box: int(box[0]))
    ):
        if dimensions == 1:
            left, low, right, high = number, 0.5, number + 1, right - left
        outlines.append([(left, low), (right, low), (right, high), (left, high)])
        # The palette pairs each colour with a paler one, which is used second.
        colours.append(matplotlib.colormaps["tab20"](2 * part % 20 + part // 10 % 2))
    edge = 0 if dimensions == 1 and len(outlines) > 100 else 0.5 if len(outlines) < 1000 else 0.15
    axes.add_collection(
        PolyCollection(outlines, facecolors=colours, edgecolors="black", linewidths=edge)
    )
    if dimensions == 1:
        axes.set(yscale="log", xlabel="partition", ylabel="cells")
    else:
        axes.set(aspect="equal", xlabel="i, in cells of level 0", ylabel="j, in cells of level 0")
    axes.autoscale(tight=True)
    if dimensions == 1:
        label_logarithms(axes.yaxis, "{:,.10g}".format)
    return plot_of(axes)


def styles_of(names: Iterable[str], strategies: dict[str, str]) -> dict[str, Style]:
    """A strategy has one colour, and its labels a marker each. A lambda's marker is hollow."""
    labels: dict[str, list[str]] = defaultdict(list)
    styles = {}
    for name in sorted(set(names)):
        label = name.removesuffix("/lambda")
        strategy = strategies.get(label, label)
        if label not in labels[strategy]:
            labels[strategy].append(label)
        styles[name] = {
            "label": name,
            "color": COLOURS.get(strategy, GREY),
            "marker": MARKERS[labels[strategy].index(label) % len(MARKERS)],
            "markerfacecolor": None if label == name else "white",
            "linestyle": "--" if strategy == "box-loop" else "-",
            "zorder": 3 if strategy == "box-loop" else 2,
        }
    return styles


def draw_curve(axes: Any, style: Style, positions: list[Any], intervals: list[Report]) -> None:
    medians = [interval["median"] for interval in intervals]
    axes.errorbar(positions, medians, whiskers(intervals), capsize=3, **style)


def over_axis(title: str, axis: str, curves: Curves, kind: str, styles: dict[str, Style]) -> Plot:
    """Step times along one axis; over threads and ranks, beside the ideal and the model."""
    scales = axis in ("threads", "ranks")
    meant = AXIS_NAMES.get(axis, axis)
    axes = new_axes(f"{title}: {f'{kind} scaling over' if scales else 'time of a step by'} {meant}")
    values = sorted({row["place"][axis] for curve in curves.values() for row in curve})
    numeric = not isinstance(values[0], str)
    guides = {}
    for name, curve in curves.items():
        positions = [row["place"][axis] for row in curve]
        draw_curve(axes, styles[name], positions, [row["seconds"] for row in curve])
        colour = styles[name]["color"]
        if scales:
            ideal = [
                row["seconds"]["median"] * share
                for row, share in zip(curve, findings.efficiencies(curve))
            ]
            axes.plot(positions, ideal, ":", color=colour)
            guides[":"] = "ideal"
        if scales and any("model_seconds" in row for row in curve):
            axes.plot(positions, [row.get("model_seconds") for row in curve], "x", color=colour)
            guides["x"] = "model, not measured"
    for style, meaning in guides.items():
        axes.plot([], [], style, color="black", label=meaning)
    axes.set(yscale="log", xlabel=meant, ylabel="time of a step")
    if numeric:
        axes.set_xscale("log")
        axes.set_xticks(values, [f"{value:,.10g}" for value in values])
        axes.set_xticks([], minor=True)
    axes.set_ylim(axes.get_ylim()[0] / 1.5, axes.get_ylim()[1] * 1.5)
    label_logarithms(axes.yaxis, short_seconds)
    axes.legend(frameon=False, loc="center left", bbox_to_anchor=(1, 0.5))
    return plot_of(axes)


def crossover(title: str, found: list[StudyRow], curves: Curves, styles: dict[str, Style]) -> Plot:
    paying = "; ".join(f"{row['strategy']} pays {findings.crossover_text(row)}" for row in found)
    axes = new_axes(f"{title}: {paying}")
    for name, curve in curves.items():
        if not name.startswith(("separate", "box-loop")) and all(row["speedup"] for row in curve):
            cells = [row["box_cells"] for row in curve]
            draw_curve(axes, styles[name], cells, [row["speedup"] for row in curve])
    axes.axhline(1, color=COLOURS["separate"], linestyle="--", label="separate")
    spans = {(row["pays_up_to"], row["stops_by"]) for row in found}
    for number, span in enumerate(filter(all, spans)):
        axes.axvspan(*span, color=GREY, alpha=0.3, label=None if number else "crossover")
    axes.set(xscale="log", yscale="log", xlabel="cells in a box", ylabel="speed-up over separate")
    for axis in (axes.xaxis, axes.yaxis):
        label_logarithms(axis, "{:,.10g}".format)
    axes.legend(frameon=False, loc="center left", bbox_to_anchor=(1, 0.5))
    return plot_of(axes)


def of_run(report: Report) -> Iterator[Plot]:
    for verdict in report["verdicts"]:
        yield from bars(report, verdict)
    yield layout_picture(report)


def of_study(study: Report) -> Iterator[Plot]:
    rows = study["rows"] + study.get("box_loops", [])
    styles = styles_of((row["strategy"] for row in rows), study.get("strategies", {}))
    for axis in study["axes"]:
        for title, curves in findings.series(rows, axis):
            yield over_axis(title, axis, curves, study["kind"], styles)
            found = [
                row for row in study["crossover"] if (row["series"], row["axis"]) == (title, axis)
            ]
            if found:
                yield crossover(title, found, curves, styles)
