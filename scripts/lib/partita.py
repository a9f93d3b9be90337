"""Runs the partita binary for the scripts."""

import argparse
import json
import os
import subprocess
from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import Any, Optional

ROOT = Path(__file__).resolve().parents[2]

Report = dict[str, Any]


class RunError(Exception):
    """Partita ended with a status other than 0."""

    def __init__(self, status: int, message: str) -> None:
        super().__init__(message)
        self.status = status


def add_program_options(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--backend", default="openmp", choices=["serial", "openmp", "cuda", "hip"])
    parser.add_argument("--binary", type=Path, help="use this partita, and build nothing")
    parser.add_argument("--set", action="append", default=[], metavar="KEY=VALUE")


def binary(options: argparse.Namespace) -> Path:
    """The given binary, or else the backend's, built if need be."""
    if options.binary is not None:
        return Path(options.binary).resolve()
    status = subprocess.run([ROOT / "scripts" / "build", options.backend], check=False).returncode
    if status != 0:
        raise SystemExit(status)
    return ROOT / "build" / str(options.backend) / "partita"


def pinned_environment(threads: Optional[int] = None) -> dict[str, str]:
    """This process's environment, with OpenMP threads pinned unless it says otherwise."""
    environment = {"OMP_PROC_BIND": "spread", "OMP_PLACES": "threads", **os.environ}
    if threads is not None:
        environment["OMP_NUM_THREADS"] = str(threads)
    return environment


def run(
    program: Path, case: Path, settings: Iterable[str], output: str, environment: Mapping[str, str]
) -> str:
    """Runs a case and returns its report in the format `output`, which is json or csv."""
    command = [str(program), "run", str(case), "--quiet", f"--{output}", "-"]
    for setting in settings:
        command += ["--set", setting]
    done = subprocess.run(command, capture_output=True, text=True, env=environment, check=False)
    if done.returncode != 0:
        raise RunError(done.returncode, done.stderr.strip())
    return done.stdout


def report(program: Path, case: Path, settings: Iterable[str]) -> Report:
    """Runs a case with pinned threads and returns its JSON."""
    parsed: Report = json.loads(run(program, case, settings, "json", pinned_environment()))
    return parsed
