"""One run of a study, and the files that it leaves."""

import csv
import os
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any, Optional

from lib import files, findings, partita
from lib.files import InputError, Report

Place = dict[str, Any]  # a value on each axis


def includes(whole: Any, part: Any) -> bool:
    """Whether a resolved case says all that an older one does; a later version adds defaults."""
    if isinstance(whole, dict) and isinstance(part, dict):
        return all(includes(whole.get(key), value) for key, value in part.items())
    if isinstance(whole, list) and isinstance(part, list):
        return len(whole) >= len(part) and all(map(includes, whole, part))
    return bool(whole == part)


@dataclass
class Point:
    place: Place
    program: Path
    settings: list[str]
    command: list[str]
    stem: Path  # its place, and then a digest of all that defines it
    from_earlier_run: bool = False

    def file(self, kind: str) -> Path:
        return self.stem.with_name(f"{self.stem.name}.{kind}")

    def describe(self) -> str:
        return ", ".join(f"{axis} {value}" for axis, value in self.place.items()) or "the case"

    def finished(self) -> Optional[Report]:
        try:
            return self.whole_report()
        except InputError:
            return None

    def error(self) -> Optional[str]:
        try:
            report = self.whole_report()
        except InputError as damage:
            return str(damage)
        if report:
            wrong = [result["id"] for result in report["results"] if not result["verified"]]
            failed = [entry["id"] for entry in report.get("skipped", []) if entry.get("failed")]
            if wrong:
                return f"wrong answers from {', '.join(wrong)}"
            return f"backend failures in {', '.join(failed)}" if failed else None
        if not self.file("log").exists():
            return "not run"
        lines = self.file("log").read_text(encoding="utf-8", errors="replace").splitlines()
        causes = [line for line in lines if line.startswith("partita: ")]
        return causes[0] if causes else f"did not finish; see {self.file('log').name}"

    def csv_rows(self) -> list[Report]:
        with self.file("csv").open(newline="", encoding="utf-8-sig", errors="replace") as file:
            return list(csv.DictReader(file))

    def whole_report(self) -> Optional[Report]:
        """Nothing if the run did not end. Raises InputError if what it left cannot be trusted."""
        if not (self.file("json").exists() and self.file("csv").exists()):
            return None
        report = files.read_results(self.file("json"), "results")
        with files.reading(self.file("json")):
            if report["partial"]:
                return None
            findings.rows_of(self.place, report)
            self.require_workers(report["machine"])
            ids = {result["id"] for result in report["results"]}
        with files.reading(self.file("csv")):
            if not ids <= {row["id"] for row in self.csv_rows()}:
                raise InputError(f"{self.file('csv')}: lacks rows that the JSON beside it has")
        return report

    def require_workers(self, machine: Report) -> None:
        """A launcher from another MPI starts copies that each run alone, and none complains."""
        axes = ["ranks", "threads"] if machine["backend"] == "openmp" else ["ranks"]
        for axis in axes:
            if axis in self.place and machine[axis] != self.place[axis]:
                raise InputError(
                    f"{self.place[axis]} {axis} were asked for, but {machine[axis]} ran; "
                    "do the launcher and the binary belong together?"
                )

    def adopt_earlier_run(self, case: Path) -> bool:
        """Takes the latest run of the same case by another binary, or on files since changed."""
        name = self.stem.name[: self.stem.name.rfind("_") + 1]
        runs = sorted(self.stem.parent.glob(f"{name}????????.json"), key=os.path.getmtime)
        if not runs or self.file("json").exists():
            return False
        try:
            now = partita.report(partita.command(self.program, "inspect", case, self.settings))
        except partita.RunError:
            return False
        for run in reversed(runs):
            report = replace(self, stem=run.with_suffix("")).finished()
            if report and includes(now["case"], report.get("case", False)):
                self.stem = run.with_suffix("")
                self.from_earlier_run = True
                return True
        return False
