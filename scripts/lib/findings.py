"""What a study's points say: scaling efficiency, where fusing stops paying, and METG."""

import math
from collections import defaultdict
from collections.abc import Iterable, Iterator
from typing import Any, Optional

from lib.files import Report
from lib.tables import Table, as_seconds, digits

StudyRow = dict[str, Any]

SIZE_AXES = ("box", "partitions")


def rows_of(place: dict[str, Any], report: Report) -> list[StudyRow]:
    """Each workload's strategies, each at its best policy. A lambda's end in /lambda."""
    machine, layout = report["machine"], report["layout"]
    on_gpu = machine["backend"] in ("cuda", "hip")
    best: dict[tuple[str, str], Report] = {}
    timed = [result for result in report["results"] if result["seconds"]]
    for result in sorted(timed, key=lambda result: float(result["seconds"]["median"])):
        suffix = "/lambda" if result.get("kernel") == "lambda" else ""
        best.setdefault((result["label"], result["id"].split("/")[1] + suffix), result)
    return [
        {
            "place": place,
            "workload": workload,
            "strategy": strategy,
            "id": result["id"],
            "fuses": result["strategy"] == "fused",
            "workers": machine["ranks"] * (1 if on_gpu else machine["threads"]),
            "partitions": layout["partitions"],
            "box_cells": layout["cells"] / layout["partitions"],
            "seconds": {key: result["seconds"][key] for key in ("median", "low", "high")},
            "rate": result["items_per_second"],
            "speedup": result["speedup"],
        }
        for (workload, strategy), result in sorted(best.items())
    ]


def box_loops_of(place: dict[str, Any], report: Report) -> list[StudyRow]:
    """Likewise for a host's loop over whole boxes, which is what codes run there today."""
    loops = [
        entry | {"strategy": "box-loop", "kernel": entry["id"].split("/")[-1]}
        for entry in report["references"]
        if entry["id"].split("/")[1] == "box-loop"
    ]
    return rows_of(place, report | {"results": loops})


def series(rows: Iterable[StudyRow], axis: str) -> Iterator[tuple[str, dict[str, list[StudyRow]]]]:
    """For each workload and each place on the other axes: a title, and each strategy's rows."""
    groups: dict[str, dict[str, list[StudyRow]]] = defaultdict(lambda: defaultdict(list))
    for row in sorted(rows, key=lambda row: (row["place"][axis], row["strategy"])):
        others = [f"{name} {value}" for name, value in row["place"].items() if name != axis]
        groups[", ".join([row["workload"], *others])][row["strategy"]].append(row)
    for title, curves in groups.items():
        if any(len(curve) > 1 for curve in curves.values()):
            yield title, curves


def efficiencies(curve: list[StudyRow]) -> list[float]:
    """The rate of each worker, over that at the first point; the same for strong and weak."""
    rates = [row["rate"] / row["workers"] for row in curve]
    return [rate / rates[0] for rate in rates]


def is_clear_gain(speedup: dict[str, float]) -> bool:
    """The rule of a verdict, in partita/compare/statistics.cpp."""
    return speedup["low"] > 1.02 and speedup["median"] > 1.05


def crossover(curve: list[StudyRow]) -> dict[str, Optional[float]]:
    """The largest boxes at which fusing clearly pays, and the next size, at which it does not."""
    paying = [row["box_cells"] for row in curve if is_clear_gain(row["speedup"])]
    larger = [row["box_cells"] for row in curve if row["box_cells"] > max(paying, default=0)]
    return {"pays_up_to": max(paying, default=None), "stops_by": min(larger, default=None)}


def task_seconds(row: StudyRow) -> float:
    return float(row["seconds"]["median"] * row["workers"] / row["partitions"])


def metg(curve: list[StudyRow], peak: float) -> Optional[StudyRow]:
    """Task Bench's minimum effective task granularity: the shortest task at half the peak rate.
    It is interpolated on logarithms, or is only a bound if the smallest boxes keep that rate."""
    curve = sorted(curve, key=lambda row: float(row["box_cells"]))
    first = next((n for n, row in enumerate(curve) if row["rate"] >= peak / 2), None)
    if first is None:
        return None
    above, below = curve[first], curve[max(0, first - 1)]
    gap = math.log(above["rate"] / below["rate"])
    share = math.log(peak / 2 / below["rate"]) / gap if first > 0 else 0

    def between(low: float, high: float) -> float:
        return low * math.pow(high / low, share)

    return {
        "seconds": between(task_seconds(below), task_seconds(above)),
        "cells": between(below["box_cells"], above["box_cells"]),
        "at_most": first == 0,
    }


def findings(rows: list[StudyRow], axes: Iterable[str]) -> dict[str, list[StudyRow]]:
    found: dict[str, list[StudyRow]] = {"scaling": [], "crossover": [], "metg": []}
    for axis in axes:
        for title, curves in series(rows, axis):
            peak = max(row["rate"] for curve in curves.values() for row in curve)
            for strategy, curve in curves.items():
                about = {"series": title, "strategy": strategy, "axis": axis}
                if axis in ("threads", "ranks"):
                    found["scaling"] += [
                        about
                        | {"count": row["place"][axis], "seconds": row["seconds"]["median"]}
                        | {"efficiency": efficiency, "model_seconds": row.get("model_seconds")}
                        for row, efficiency in zip(curve, efficiencies(curve))
                    ]
                if axis in SIZE_AXES:
                    found["metg"].append(about | {"metg": metg(curve, peak)})
                if axis in SIZE_AXES and all(row["fuses"] and row["speedup"] for row in curve):
                    found["crossover"].append(about | crossover(curve))
    return found


def counted(count: int, plural: str) -> str:
    return f"{count} {plural.removesuffix('s') if count == 1 else plural}"


def crossover_text(row: StudyRow) -> str:
    if row["pays_up_to"] is None:
        return "at no size that was run"
    text = f"up to {row['pays_up_to']:,.0f} cells a box"
    return text + (f", not from {row['stops_by']:,.0f}" if row["stops_by"] else ", the largest run")


def metg_cells(found: Optional[StudyRow]) -> list[str]:
    if found is None:
        return ["never reached", ""]
    bound = "at most " if found["at_most"] else ""
    return [bound + as_seconds(found["seconds"]), f"{bound}{found['cells']:,.0f}"]


def model_cells(row: StudyRow) -> list[str]:
    predicted = row["model_seconds"]
    if not predicted:
        return ["", ""]
    return [as_seconds(predicted), f"{predicted / row['seconds'] - 1:+.0%}"]


def tables(study: Report) -> Iterator[Table]:
    """A study's measurements and findings, for the terminal and for the page."""

    def table(header: list[str], rows: list[list[str]]) -> Iterator[Table]:
        used = [n for n in range(len(header)) if any(row[n] for row in rows)]
        if rows:
            yield [[row[n] for n in used] for row in [header, *rows]]

    axes = list(study["axes"])
    if not study["scaling"]:
        yield from table(
            [*axes, "at its best", "step", "speed-up"],
            [
                [str(row["place"][axis]) for axis in axes]
                + [row["id"], as_seconds(row["seconds"]["median"])]
                + [digits(row["speedup"]["median"]) if row["speedup"] else ""]
                for row in study["rows"]
            ],
        )
    yield from table(
        [
            *(f"{study['kind']} scaling", "strategy", "on", "step", "efficiency"),
            *("model, not measured", "its error"),
        ],
        [
            [row["series"], row["strategy"], counted(row["count"], row["axis"])]
            + [as_seconds(row["seconds"]), f"{row['efficiency']:.0%}"]
            + model_cells(row)
            for row in study["scaling"]
        ],
    )
    yield from table(
        [*axes, "measured, for inspect --ranks", "--cell-rate", "--bandwidth"],
        [
            [str(row["place"][axis]) for axis in axes]
            + [row["id"]]
            + [f"{speed:.3g}" if speed else "" for speed in row["measured_speeds"].values()]
            for row in study["rows"]
            if "measured_speeds" in row and row["place"]["ranks"] == max(study["axes"]["ranks"])
        ],
    )
    yield from table(
        ["crossover", "strategy", "beats separate"],
        [[row["series"], row["strategy"], crossover_text(row)] for row in study["crossover"]],
    )
    yield from table(
        ["METG(50%)", "strategy", "smallest task", "cells in it"],
        [[row["series"], row["strategy"], *metg_cells(row["metg"])] for row in study["metg"]],
    )
    yield from table(
        ["failed point", "cause"],
        [[point["name"], point["error"]] for point in study["points"] if point["error"]],
    )
