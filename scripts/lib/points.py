"""Turns a study into points: one command each, with the files that it writes."""

import hashlib
import itertools
import json
import os
import shlex
from pathlib import Path
from typing import NamedTuple, Optional

from lib import partita
from lib.files import InputError, Report
from lib.point import Place, Point
from lib.study import Study

MPIRUN = "mpirun -n {ranks} --map-by slot:PE={threads} --bind-to core"


class Plan(NamedTuple):
    points: list[Point]
    inputs: list[Path]  # all that the points read
    outputs: list[Path]  # and all that they write


def digest_of(path: Path) -> str:
    """Of a file's content. An HDF5 output may take hours to read, so its size and age stand in."""
    if not path.is_file():
        return ""
    status = path.stat()
    if status.st_size > 1 << 30:
        return f"{status.st_size} {status.st_mtime_ns}"
    return hashlib.sha256(path.read_bytes()).hexdigest()


def workers(place: Place) -> int:
    return int(place.get("threads", 1) * place.get("ranks", 1))


def parts_settings(parts: Report, place: Place, growth: float) -> list[str]:
    if isinstance(place.get("unevenness"), float):
        raise InputError("for parts, unevenness is even, random or geometric")
    cells = round(parts["cells"] * growth)
    count = round(place.get("partitions", parts["count"]) * growth)
    if "box" in place:
        count = max(1, round(cells / place["box"]))
    changed = {"cells": cells, "count": count, "sizes": place.get("unevenness", parts["sizes"])}
    return [f"layout.parts.{key}={value}" for key, value in changed.items()]


def grid_settings(grid: Report, place: Place, growth: float) -> list[str]:
    box, ratio = place.get("box", grid["box"]), place.get("unevenness", 1)
    if isinstance(ratio, str) or (ratio > 1 and not isinstance(box, int)):
        raise InputError("for a grid, unevenness is a number, and needs a box of one side")
    if ratio > 1:  # the mean side stays
        least = max(1, round(2 * box / (1 + ratio)))
        box = {"min": least, "max": 2 * box - least}
    *sides, last = grid["domain"] if isinstance(grid["domain"], list) else [grid["domain"]]
    changed = {"box": box, "domain": [*sides, round(last * growth)]}
    return [f"layout.grid.{key}={json.dumps(value)}" for key, value in changed.items()]


def settings_at(case: Report, place: Place, growth: float) -> list[str]:
    """What changes the resolved case into a point's. `growth` is that of the work."""
    layout = case["layout"]
    if "count" in layout.get("parts", {}):
        settings = parts_settings(layout["parts"], place, growth)
    elif "partitions" in place:
        raise InputError("partitions needs a layout of generated parts; sweep box instead")
    elif "grid" in layout:
        settings = grid_settings(layout["grid"], place, growth)
    elif "unevenness" in place or growth != 1:
        raise InputError("unevenness and weak scaling need a layout of generated parts, or a grid")
    else:
        settings = [f"layout.max_box={place['box']}"] if "box" in place else []
    for number, workload in enumerate(case["workloads"]):
        if workload["name"] == "sieve" and growth != 1:
            width = round((workload["to"] - workload["from"]) * growth)
            settings.append(f"workloads.{number}.to={workload['from'] + width}")
    return settings + ([f"instances={place['instances']}"] if "instances" in place else [])


def prefix_at(place: Place, launcher: Optional[str]) -> list[str]:
    variables = {name: os.environ.get(name, value) for name, value in partita.PINNED.items()}
    if "threads" in place or "ranks" in place:
        variables["OMP_NUM_THREADS"] = str(place.get("threads", 1))
    launcher = launcher or (MPIRUN if "ranks" in place else "")
    if launcher and "{ranks}" not in launcher and "ranks" in place:
        launcher += " -n {ranks}"
    for axis in ("ranks", "threads"):
        launcher = launcher.replace(f"{{{axis}}}", str(place.get(axis, 1)))
    try:
        return [*shlex.split(launcher), "env", *(f"{n}={v}" for n, v in variables.items())]
    except ValueError as error:
        raise InputError(f"the launcher cannot be read: {error}") from error


def plan(study: Study, binary: Optional[Path], folder: Path) -> Plan:
    """A point's files are named after all that defines it, so after any change it is run afresh."""
    backends = study.axes.get("backends", ["openmp"])
    programs = {name: partita.binary(binary, name, "ranks" in study.axes) for name in backends}
    if len(set(programs.values())) < len(programs):
        raise InputError("several backends need a checkout, which builds each; this is one binary")
    inspect = partita.command(programs[backends[0]], "inspect", study.case, study.settings)
    inspected = partita.report(inspect)
    inputs = [Path(name) for name in inspected.get("source", {}).get("files", [study.case])]
    contents = [digest_of(path) for path in inputs]
    builds = {name: digest_of(program) for name, program in programs.items()}
    places = [dict(zip(study.axes, values)) for values in itertools.product(*study.axes.values())]
    fewest = min(map(workers, places))
    points = []
    for place in places:
        growth = workers(place) / fewest if study.options["scaling"] == "weak" else 1
        try:
            changes = settings_at(inspected["case"], place, growth)
        except InputError as error:
            raise InputError(f"{study.case}: {error}") from error
        backend = place.get("backends", backends[0])
        identity = json.dumps([inspected["case"], contents, builds[backend], changes, place])
        name = "".join(f"{axis}-{value}_" for axis, value in place.items())
        stem = folder / (name + hashlib.sha256(identity.encode()).hexdigest()[:8])
        program = programs[backend]
        # Each strategy's curve is wanted, so none stops early for having lost.
        settings = ["measure.early_stop=false", *study.settings, *changes]
        command = prefix_at(place, study.options["launcher"])
        command += partita.command(program, "run", study.case, settings)
        command += ["--quiet", f"--json={stem}.json", f"--csv={stem}.csv"]
        points.append(Point(place, program, settings, command, stem))
    outputs = [point.file(kind) for point in points for kind in ("json", "csv", "log")]
    outputs += [Path(entry["list"]) for entry in inspected["case"]["workloads"] if "list" in entry]
    return Plan(points, [*inputs, *programs.values()], outputs)
