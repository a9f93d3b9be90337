"""Finds and runs the partita binary for the scripts."""

import argparse
import json
import os
import re
import subprocess
from collections.abc import Iterable
from pathlib import Path
from typing import Optional

from lib.files import Report

ROOT = Path(__file__).resolve().parents[2]
BACKENDS = ["serial", "openmp", "cuda", "hip"]
PINNED = {"OMP_PROC_BIND": "spread", "OMP_PLACES": "threads"}


class RunError(Exception):
    """Partita ended with a status other than 0."""

    def __init__(self, status: int, message: str) -> None:
        super().__init__(message)
        self.status = status


def add_program_options(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--binary", type=Path, help="use this partita, and build nothing")
    parser.add_argument(
        "--set", action="append", default=[], metavar="KEY=VALUE", help="change the case"
    )


def binary(given: Optional[Path], backend: str, mpi: bool = False) -> Path:
    """The given binary, the installed one, or else the backend's, built if need be."""
    builder = ROOT / "scripts" / "build"
    if given is not None or not builder.exists():
        return (given or ROOT.parents[1] / "bin" / "partita").resolve()
    status = subprocess.run([builder, backend, *(["--mpi"] if mpi else [])], check=False).returncode
    if status != 0:
        raise SystemExit(status)
    return ROOT / "build" / backend / "partita"


def is_for_a_gpu(program: Path) -> bool:
    """`info` names the backend before it looks for a device, which a login node may lack."""
    printed = subprocess.run([program, "info"], capture_output=True, check=False).stdout
    return re.search(rb"^backend +(cuda|hip)", printed, re.MULTILINE) is not None


def pinned_environment() -> dict[str, str]:
    """This process's environment, with OpenMP threads pinned unless it says otherwise."""
    return {**PINNED, **os.environ}


def command(program: Path, verb: str, case: Path, settings: Iterable[str]) -> list[str]:
    return [str(program), verb, str(case), *(f"--set={setting}" for setting in settings)]


def report(words: list[str]) -> Report:
    """Runs a command with pinned threads and returns its JSON."""
    done = subprocess.run(
        [*words, "--json", "-"], capture_output=True, env=pinned_environment(), check=False
    )
    if done.returncode != 0:
        raise RunError(done.returncode, done.stderr.decode(errors="replace").strip())
    parsed: Report = json.loads(done.stdout)
    return parsed
