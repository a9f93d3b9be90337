"""What a suite of scripts/benchmark is given: the program, the options and a folder to work in."""

import argparse
import json
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Optional

from lib import partita, peers
from lib.files import Report

Row = dict[str, str]
Settings = dict[str, Any]


@dataclass
class Bench:
    program: Path
    folder: Path
    options: argparse.Namespace

    @property
    def on_gpu(self) -> bool:
        return self.options.backend in ("cuda", "hip")

    @property
    def runs(self) -> int:
        """Ratios on a CPU vary from run to run."""
        return 1 if self.on_gpu else 5

    def case_file(self, case: Settings) -> Path:
        path = self.folder / "case.yaml"
        path.write_text(json.dumps(case), encoding="utf-8")
        return path

    def boxes_of(self, layout: Settings) -> Path:
        return peers.export_boxes(self.program, self.case_file({"layout": layout}))

    def run(
        self, samples: Optional[int] = None, launcher: Sequence[str] = (), **case: Any
    ) -> Report:
        rounds = self.options.samples or samples or "auto"
        case["measure"] = {"samples": rounds, "phases": False, "early_stop": False}
        words = partita.command(self.program, "run", self.case_file(case), self.options.set)
        return partita.report([*launcher, *words, "--quiet"])

    def run_repeatedly(self, case: Path, settings: Settings) -> list[Report]:
        changes = [f"{key}={json.dumps(value)}" for key, value in settings.items()]
        words = partita.command(self.program, "run", case, [*changes, *self.options.set])
        return [partita.report([*words, "--quiet"]) for _ in range(self.runs)]

    def amrex_program(self, name: str) -> Optional[Path]:
        prefix = self.options.amrex
        return peers.build_with_amrex(name, prefix, self.folder) if prefix else None

    def real_layout(self) -> dict[str, Settings]:
        path = self.options.layout
        return {f"`{path.name}`": {"file": str(path.resolve())}} if path else {}


def grid(domain: list[int], box: Any) -> Settings:
    return {"grid": {"domain": domain, "box": box}}
