"""Times other programs on the same problems, and checks that they give the same answers."""

import math
import os
import re
import statistics
import subprocess
from collections import defaultdict
from pathlib import Path
from typing import Optional

from lib.partita import ROOT, RunError, pinned_environment


def output_of(*command: object) -> str:
    words = [str(word) for word in command]
    return subprocess.check_output(words, text=True, env=pinned_environment())


def time_primesieve(start: int, width: int, threads: int, expected: int) -> float:
    """The median of three runs, by primesieve's own clock."""
    times = []
    for _ in range(3):
        text = output_of("primesieve", start, start + width, f"-t{threads}", "--time", "--quiet")
        if str(expected) not in text.split():
            raise RunError(1, f"primesieve does not count {expected} primes:\n{text}")
        times.append(float(re.findall(r"Seconds: (\S+)", text)[0]))
    return statistics.median(times)


def build_with_amrex(name: str, prefix: Path, folder: Path) -> Path:
    program = folder / name
    prefix = prefix.resolve()
    output_of(
        os.environ.get("CXX", "g++"),
        *("-std=c++20", "-O3", "-march=native", "-fopenmp", "-DNDEBUG", "-DAMREX_SPACEDIM=3"),
        *(f"-I{ROOT}", f"-I{prefix}/include", ROOT / f"benchmarks/{name}.cpp"),
        *(f"-L{prefix}/lib", f"-Wl,-rpath,{prefix}/lib", "-lamrex_3d", "-o", program),
    )
    return program


def export_boxes(partita: Path, case: Path) -> Path:
    """The case's boxes, as rows of lo and hi."""
    boxes = case.with_suffix(".boxes")
    output_of(partita, "inspect", case, "--boxes", boxes)
    rows = boxes.read_text(encoding="utf-8").splitlines()[1:]
    boxes.write_text("\n".join(" ".join(row.split(",")[1:7]) for row in rows), encoding="utf-8")
    return boxes


def library_benchmark(name: str, partita: Path) -> Path:
    """The program beside `partita`. In a build folder, it is brought up to date first."""
    if (partita.parent / "CMakeCache.txt").exists():
        output_of("cmake", "--build", partita.parent, "--target", f"{name}_benchmark")
    return partita.with_name(f"partita-{name}-benchmark")


def time_lambda(program: Path, boxes: Path, *options: str) -> dict[str, float]:
    """The seconds of each way, which the program has checked."""
    rows = map(str.split, output_of(program, boxes, *options).splitlines())
    return {row[0]: float(row[1]) for row in rows}


def time_chain(program: Path, boxes: Path, step: str) -> tuple[float, float]:
    """The chain's seconds and its gain, which the program has checked."""
    seconds, gain = output_of(program, boxes, step).split()[1:3]
    return float(seconds), float(gain)


def time_halo(program: Path, amrex: Optional[Path], boxes: Path) -> dict[str, float]:
    """The median seconds over three runs. AMReX runs in turn with them, and must fill alike."""
    times: dict[str, list[float]] = defaultdict(list)
    for _ in range(3):
        digest, fill, build = output_of(program, boxes).split()
        times["fill"].append(float(fill))
        times["build"].append(float(build))
        if amrex:
            peer_digest, peer = output_of(amrex, boxes).split()
            if peer_digest != digest:
                raise RunError(1, "AMReX's FillBoundary and Halo::fill leave different cells")
            times["AMReX"].append(float(peer))
    return {name: statistics.median(runs) for name, runs in times.items()}


def time_amrex(program: Path, boxes: Path, expected: float) -> float:
    answer, seconds = map(float, output_of(program, boxes).split())
    if not math.isclose(answer, expected, rel_tol=1e-10):
        raise RunError(1, f"AMReX's answer is {answer}, and Partita's {expected}")
    return seconds
