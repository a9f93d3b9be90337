"""Calibrates the model of `partita inspect --ranks` on a study's points, and applies it to them."""

from collections.abc import Iterable
from dataclasses import dataclass
from typing import Optional

from lib import partita
from lib.files import Report
from lib.findings import StudyRow
from lib.point import Point
from lib.study import Study

WITH_HALOS = ("stencil", "euler", "step")


def forecast(study: Study, point: Point, **speeds: Optional[float]) -> Report:
    words = partita.command(point.program, "inspect", study.case, point.settings)
    words += [f"--ranks={point.place['ranks']}"]
    words += [f"--{name.replace('_', '-')}={value}" for name, value in speeds.items() if value]
    found: Report = partita.report(words)["model"]["forecasts"][0]
    return found


@dataclass
class Measured:
    """One strategy at one point, with its times in seconds for each of a rank's cells."""

    point: Point
    row: StudyRow
    work: float
    copy: float  # 0 if the workload has no such yardstick
    bandwidth: Optional[float]  # of packing and messages together, if they were timed

    @property
    def ranks(self) -> int:
        return int(self.point.place["ranks"])

    def is_in_series_with(self, other: "Measured") -> bool:
        same_place = self.point.place == other.point.place | {"ranks": self.ranks}
        return same_place and self.row["strategy"] == other.row["strategy"]


def measure(study: Study, point: Point, report: Report, rows: list[StudyRow]) -> Iterable[Measured]:
    """`inspect` models a case's first workload that has halos."""
    labels = [entry["label"] for entry in report["workloads"] if entry["workload"] in WITH_HALOS]
    if not labels or not report["case"]["ranks"].get("partitioner"):
        return
    entries = {entry["id"]: entry for entry in report["results"] + report["references"]}
    yardstick = entries.get(f"{labels[0]}/unpartitioned-copy", {}).get("seconds")
    load = forecast(study, point)
    cells = report["layout"]["cells"] / point.place["ranks"]
    for row in (row for row in rows if row["workload"] == labels[0]):
        phases = entries[row["id"]].get("phase_seconds") or {}
        exchange = phases.get("pack", 0) + phases.get("messages", 0)
        if exchange >= row["seconds"]["median"]:  # timed alone, and too noisy to be of use
            exchange = 0
        yield Measured(
            point,
            row,
            (row["seconds"]["median"] - exchange) / (cells * (1 + load["imbalance"])),
            yardstick["median"] / cells if yardstick else 0,
            load["most_halo_bytes"] / exchange if exchange else None,
        )


def add_to_rows(study: Study, done: Iterable[tuple[Point, Report, list[StudyRow]]]) -> None:
    """Gives each row the speeds that were measured, and the model's time from those of others."""
    all_measured = [one for entry in done for one in measure(study, *entry)]
    for own in all_measured:
        own.row["measured_speeds"] = {"cell_rate": 1 / own.work, "bandwidth": own.bandwidth}
        series = sorted(filter(own.is_in_series_with, all_measured), key=lambda one: one.ranks)
        base = series[0]
        if own is base:
            continue
        # Ranks share a node's memory. That slows the part of a step that a plain copy would take.
        slowdown = own.copy / base.copy if own.copy and base.copy else 1
        work = base.work + min(base.copy, base.work) * (slowdown - 1)
        bandwidth = study.options["bandwidth"] or next(
            (one.bandwidth for one in series if one.bandwidth), None
        )
        own.row["model_seconds"] = forecast(
            study,
            own.point,
            cell_rate=1 / work,
            latency=study.options["latency"],
            bandwidth=bandwidth,
        )["predicted_seconds"]
