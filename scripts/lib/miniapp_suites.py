"""The suites of scripts/benchmark that time the mini-app's workloads."""

import os
import shutil
import statistics
from collections.abc import Iterator

from lib import partita, peers
from lib.bench import Bench, Row, Settings, grid
from lib.files import Report
from lib.points import MPIRUN
from lib.tables import digits

GEOMETRIC_PARTS = {"parts": {"cells": 10**6, "count": 1000}}
TUNED = {"kernel": "tuned"}
BOTH_HALOS = [
    {"name": "stencil", "label": halo, "halo": halo, **TUNED} for halo in ("copy", "direct")
]


def is_lambda(entry: Report) -> bool:
    return str(entry["id"]).endswith("/lambda")


def fastest(report: Report, prefix: str) -> Report:
    """A lambda's result counts only if the prefix is its whole id."""
    entries = [
        entry
        for entry in report["results"] + report["references"]
        if entry["id"] == prefix or (entry["id"].startswith(prefix) and not is_lambda(entry))
    ]
    return min(entries, key=lambda entry: float(entry["seconds"]["median"]))


def seconds(report: Report, prefix: str) -> float:
    return float(fastest(report, prefix)["seconds"]["median"])


def seconds_as_lambda(report: Report, prefix: str) -> float:
    return min(
        float(entry["seconds"]["median"])
        for entry in report["results"]
        if entry["id"].startswith(prefix) and is_lambda(entry)
    )


def micro(report: Report, prefix: str, count: int = 1) -> str:
    return digits(1e6 * seconds(report, prefix) / count)


def triad(bench: Bench) -> Iterator[Row]:
    """Triad over geometric parts, microseconds a step"""
    for name, cells in (("2^26", 2**26), ("1e6", 10**6)):
        for count in (10, 1000, 10000):
            report = bench.run(
                layout={"parts": {"cells": cells, "count": count}},
                workloads=["triad"],
                strategies=["fused"],
            )
            columns = ("unpartitioned", "kokkos-kernels", "native-fused", "fused")
            measured = {
                entry["id"].split("/")[1] for entry in report["references"] + report["results"]
            }
            times = {c: micro(report, f"triad/{c}") for c in columns if c in measured}
            times["fused, as a lambda"] = micro(report, "triad/fused/range/lambda")
            yield {"cells": name, "parts": f"{count:,}", **times}


def launches(bench: Bench) -> Iterator[Row]:
    """Microseconds a launch, for a triad on 1,000 parts of a million cells"""
    report = bench.run(layout=GEOMETRIC_PARTS, workloads={"triad": TUNED})
    row = {name: micro(report, f"triad/{name}") for name in ("plain-empty-launch", "empty-launch")}
    yield row | {
        s: micro(report, f"triad/{s}", 1000)
        for s in ("native-separate", "separate", "instances", "graph")
    }


def stencil_layouts(bench: Bench) -> dict[str, Settings]:
    layouts = {"256^3 in 16^3 boxes": grid([256] * 3, 16)}
    if bench.on_gpu:
        layouts |= {f"512^3 in {side}^3 boxes": grid([512] * 3, side) for side in (32, 128)}
        layouts["128^3 in 8^3 boxes"] = grid([128] * 3, 8)
    else:
        layouts["128^3 in 4^3 boxes"] = grid([128] * 3, 4)
    return {
        **layouts,
        **bench.real_layout(),
        "320^3 in sides of 8 to 48": grid([320] * 3, {"min": 8, "max": 48}),
        "4096^2 in sides of 16 to 96": grid([4096] * 2, {"min": 16, "max": 96}),
    }


def median_and_range(ratios: list[float]) -> str:
    spread = f" ({min(ratios):.2f} to {max(ratios):.2f})" if len(ratios) > 1 else ""
    return f"{statistics.median(ratios):.2f}{spread}"


def stencil(bench: Bench) -> Iterator[Row]:
    """The stencil: its time over that of one copy of the cells, and on a GPU its microseconds"""
    amrex = bench.amrex_program("amrex_stencil")
    ways = {"`halo: copy`": "copy/fused", "`halo: direct`": "direct/fused"}
    case: Settings = {"workloads": BOTH_HALOS, "strategies": ["fused"]}
    if bench.on_gpu:
        ways |= {
            f"`{halo}` as a lambda": f"{halo}/fused/range/lambda" for halo in ("copy", "direct")
        }
        case["workloads"] = [{**halo, "kernel": "both"} for halo in BOTH_HALOS]
    else:
        ways["`copy` under `tasks`"] = "copy/tasks"
        case |= {
            "strategies": ["fused", {"name": "tasks", "pool": "stealing"}],
            "policies": "range",
        }
    for name, layout in stencil_layouts(bench).items():
        reports = [bench.run(layout=layout, **case) for _ in range(bench.runs)]
        last = reports[-1]
        row = {"layout": name, "copy of the cells, us": micro(last, "copy/unpartitioned-copy")}
        for column, way in ways.items():
            yardstick = way.split("/")[0] + "/unpartitioned-copy"
            ratio = median_and_range([seconds(r, way) / seconds(r, yardstick) for r in reports])
            row[column] = f"{micro(last, way)} ({ratio})" if bench.on_gpu else ratio
        if amrex and last["layout"]["dimensions"] == 3:
            boxes = bench.boxes_of(layout)
            step = peers.time_amrex(amrex, boxes, fastest(last, "copy/fused")["answer"])
            row["AMReX"] = f"{step / seconds(last, 'copy/unpartitioned-copy'):.2f}"
        yield row


def coupling(bench: Bench) -> Iterator[Row]:
    """Tuned, fused stencil on four levels: `levels: coupled` over `independent`"""
    kinds = ("independent", "coupled")
    settings = {
        "workloads": [{"name": "stencil", "label": k, "levels": k, **TUNED} for k in kinds],
        "strategies": ["fused"],
        "measure": {"phases": False, "levels": False, "early_stop": False},
    }
    case = bench.options.hierarchy or partita.ROOT / "inputs/amr/bubbles.yaml"
    reports = bench.run_repeatedly(case, settings)
    ratios = [seconds(r, "coupled/fused") / seconds(r, "independent/fused") for r in reports]
    times = {f"{kind}, us": micro(reports[-1], f"{kind}/fused") for kind in kinds}
    yield {"layout": f"`{case.name}`", **times, "ratio": median_and_range(ratios)}


def spread(bench: Bench) -> Iterator[Row]:
    """Spreading a particle from each of 192^3 cells (on a CPU, 96^3), width 6: milliseconds"""
    layout = grid([192 if bench.on_gpu else 96] * 3, 64)
    report = bench.run(layout=layout, workloads="spread", strategies="fused", policies="team")
    yield {way: digits(1e3 * seconds(report, f"spread/{way}")) for way in ("fused", "binning")}


def ranks(bench: Bench) -> Iterator[Row]:
    """Tuned, fused stencil and Euler on a CPU: a rank on each core over a thread on each"""
    if bench.on_gpu or not bench.options.mpi:
        return
    cores = len(os.sched_getaffinity(0))
    launcher = ["env", "OMP_NUM_THREADS=1", *MPIRUN.format(ranks=cores, threads=1).split()]
    layouts = bench.real_layout() or {"16^3 boxes": grid([256] * 3, 16)}
    cases = [("stencil", name, layout) for name, layout in layouts.items()]
    cases.append(("euler", "16^3 boxes", euler_cube(bench, 16)))
    for workload, name, layout in cases:
        case: Settings = {
            "workloads": {workload: TUNED},
            "strategies": "fused",
            "policies": "range",
        }
        ratios = [
            seconds(bench.run(launcher=launcher, layout=layout, **case), f"{workload}/fused")
            / seconds(bench.run(layout=layout, **case), f"{workload}/fused")
            for _ in range(bench.runs)
        ]
        row = {"workload": workload, "layout": name, "cores": str(cores)}
        yield row | {"ratio": median_and_range(ratios)}


def strategies(bench: Bench) -> Iterator[Row]:
    """Each strategy on the stencil with ghost cells, milliseconds a step"""
    names = ["separate", "instances", "graph", "fused"] + ([] if bench.on_gpu else ["tasks"])
    layouts = bench.real_layout() or {"16^3 boxes": {"grid": {"domain": [128] * 3, "box": 16}}}
    for name, layout in layouts.items():
        report = bench.run(layout=layout, workloads={"stencil": TUNED}, policies=["range"])
        columns = names + ([] if bench.on_gpu else ["box-loop"])
        yield {"layout": name} | {c: digits(1e3 * seconds(report, f"stencil/{c}")) for c in columns}


def euler_cube(bench: Bench, side: int) -> Settings:
    return grid([256 if bench.on_gpu else 128] * 3, side)


def euler(bench: Bench) -> Iterator[Row]:
    """Periodic Euler, fused, on 256^3 cells (on a CPU, 128^3): millions of zone-cycles a second"""
    for side in (16, 32, 64, 128):
        report = bench.run(
            layout=euler_cube(bench, side),
            workloads={"euler": {"periodic": True}},
            strategies=["fused"],
        )
        ways = {
            "lambda": "euler/fused/range/lambda",
            "chain": "euler/fused",
        }
        if not bench.on_gpu:
            ways["lambda, box-loop"] = "euler/box-loop/lambda"
        rates = {way: fastest(report, name)["items_per_second"] for way, name in ways.items()}
        row = {"box side": str(side)} | {way: digits(rate / 1e6) for way, rate in rates.items()}
        baseline = "lambda" if bench.on_gpu else "lambda, box-loop"
        yield row | {f"chain over {baseline}": f"{rates['chain'] / rates[baseline]:.2f}"}


def conservative(bench: Bench) -> Iterator[Row]:
    """Euler on three conservative levels of leaves, fused: millions of zone-cycles a second"""
    root = 256 if bench.on_gpu else 128
    deck = (partita.ROOT / "inputs/decks/three-levels.athinput").read_text(encoding="utf-8")
    for side in (16, 32):
        path = bench.folder / "three-levels.athinput"
        sized = deck.replace("= 16\n", f"= {side}\n").replace("= 256\n", f"= {root}\n")
        path.write_text(sized, encoding="utf-8")
        row = {"block side": str(side)}
        for levels in ("coupled", "conservative"):
            report = bench.run(
                layout={"file": str(path)},
                workloads={"euler": {"levels": levels}},
                strategies=["fused"],
            )
            for way, name in (("lambda", "range/lambda"), ("chain", "range")):
                rate = fastest(report, f"euler/fused/{name}")["items_per_second"]
                row[f"{levels}, {way}"] = digits(rate / 1e6)
        yield row


def prediction(bench: Bench) -> Iterator[Row]:
    """The time of inputs/steps/euler.yaml over that of the real lambda: median and range of runs"""
    names = ["separate", "fused", "team-per-row"]
    for side in (16, 64):
        settings = {
            "layout": euler_cube(bench, side),
            "workloads.euler": {"periodic": True, "kernel": "lambda"},
            "strategies": names,
            "measure": {"samples": bench.options.samples or 5, "phases": False},
        }
        reports = bench.run_repeatedly(partita.ROOT / "inputs/steps/euler.yaml", settings)
        for name in names:
            real, described = (
                [seconds_as_lambda(report, f"{workload}/{name}/") for report in reports]
                for workload in ("euler", "step")
            )
            ratios = [ours / theirs for ours, theirs in zip(described, real)]
            yield {
                "box side": str(side),
                "strategy": name,
                "real, ms": digits(1e3 * statistics.median(real)),
                "described, ms": digits(1e3 * statistics.median(described)),
                "ratio": median_and_range(ratios),
            }


def sieve(bench: Bench) -> Iterator[Row]:
    """Fused sieve over 1,000 geometric parts, milliseconds"""
    ranges = {"0 to 1e9": (0, 10**9), "0 to 1e10": (0, 10**10)}
    if bench.on_gpu:
        ranges["0 to 1e11"] = (0, 10**11)
        ranges |= {f"1e{n}, 1e11 wide": (10**n, 10**11) for n in range(12, 19)}
        ranges["the last 1e9 below 2^64"] = (2**64 - 1 - 10**9, 10**9)
    ranges["1e18, 1e10 wide"] = (10**18, 10**10)
    for name, (start, width) in ranges.items():
        report = bench.run(
            samples=3,
            layout=GEOMETRIC_PARTS,
            workloads={"sieve": {"from": start, "to": start + width}},
            strategies=["fused"],
            policies=["team"],
        )
        ours = fastest(report, "sieve/fused")
        time = ours["seconds"]["median"]
        row = {"range": name, "primes": f"{ours['answer']:,}", "Partita": digits(1e3 * time)}
        if not bench.on_gpu and shutil.which("primesieve"):
            peer = peers.time_primesieve(start, width, report["machine"]["threads"], ours["answer"])
            row |= {"primesieve": digits(1e3 * peer), "ratio": f"{time / peer:.2f}"}
        yield row


SUITES = (
    triad,
    launches,
    stencil,
    coupling,
    strategies,
    ranks,
    euler,
    conservative,
    prediction,
    sieve,
    spread,
)
