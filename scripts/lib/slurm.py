"""Writes a study's points as Slurm job arrays, one for each size of job."""

import math
import shlex
from collections import defaultdict
from pathlib import Path
from typing import Optional

from lib import partita
from lib.point import Point

MOST_ARRAY_TASKS = 1001  # Slurm's default MaxArraySize

# If this script is itself a job, the arrays go where it was sent.
INHERIT = """  options=("$@")
  if [[ -n $SLURM_JOB_ID ]]; then
    options+=("--partition=$SLURM_JOB_PARTITION")
    options+=(${SLURM_JOB_ACCOUNT:+"--account=$SLURM_JOB_ACCOUNT"})
    options+=(${SLURM_JOB_QOS:+"--qos=$SLURM_JOB_QOS"})
    options+=("--time=$(squeue --noheader --format=%l --jobs="$SLURM_JOB_ID")")
  fi"""


def resources_of(point: Point, on_gpu: bool, ranks_per_node: Optional[int]) -> tuple[str, ...]:
    """Without `ranks_per_node`, Slurm finds how many nodes the ranks need."""
    ranks, threads = point.place.get("ranks", 1), point.place.get("threads", 1)
    options = [f"--ntasks={ranks}", f"--cpus-per-task={threads}"]
    if ranks_per_node or ranks == 1:
        options.insert(0, f"--nodes={math.ceil(ranks / (ranks_per_node or 1))}")
    return (*options, *(["--gpus-per-task=1"] if on_gpu else []), "--exclusive")


def task_line(number: int, points: list[Point]) -> str:
    commands = (
        f"{shlex.join(point.command)} >{shlex.quote(str(point.file('log')))} 2>&1"
        for point in points
    )
    return f"  {number}) {'; '.join(commands)} ;;"


def script(points: list[Point], path: Path, ranks_per_node: Optional[int]) -> str:
    """The tasks of an array all get the same resources, so with several sizes it submits itself."""
    on_gpu = {program: partita.is_for_a_gpu(program) for program in {p.program for p in points}}
    by_size: dict[tuple[str, ...], list[Point]] = defaultdict(list)
    for point in points:
        by_size[resources_of(point, on_gpu[point.program], ranks_per_node)].append(point)

    tasks: list[str] = []
    arrays = []
    for resources, some in by_size.items():
        count = min(len(some), max(1, MOST_ARRAY_TASKS // len(by_size)))
        arrays.append([f"--array={len(tasks)}-{len(tasks) + count - 1}", *resources])
        tasks += [task_line(len(tasks) + n, some[n::count]) for n in range(count)]

    lines = ["#!/bin/bash", "#SBATCH --job-name=partita"]
    if len(arrays) == 1:
        lines += [f"#SBATCH {option}" for option in arrays[0]]
    lines.append("# Afterwards, run the same scale command with --gather in place of --slurm.")
    itself = shlex.quote(str(path.absolute()))
    lines += ["if [[ -z $SLURM_ARRAY_TASK_ID ]]; then", INHERIT]
    lines += [f'  sbatch {" ".join(array)} "${{options[@]}}" {itself} || exit' for array in arrays]
    return "\n".join([*lines, "  exit", "fi", 'case "$SLURM_ARRAY_TASK_ID" in', *tasks, "esac", ""])
