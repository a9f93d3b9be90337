"""The suites of scripts/benchmark that time the library, through the programs in benchmarks/."""

from collections.abc import Iterator

from lib import peers
from lib.bench import Bench, Row, Settings, grid
from lib.tables import digits


def library(bench: Bench) -> Iterator[Row]:
    """A 7-point lambda and a minimum on a user's Views, beside hand-written loops: microseconds"""
    layouts = {
        "256^3 in 16^3 boxes": grid([256] * 3, 16),
        "256^3 in sides of 8 to 48": grid([256] * 3, {"min": 8, "max": 48}),
        "128^3 in 8^3 boxes": grid([128] * 3, 8),
        **bench.real_layout(),
    }
    runs: list[tuple[str, Settings, list[str]]] = [(*entry, []) for entry in layouts.items()]
    columns = ["copy", "mdrange-per-box", "padded", "team-per-box", "team-per-row"]
    if not bench.on_gpu:
        columns.append("openmp-loop")
        small = [{"lo": [16 * n, 0, 128], "hi": [16 * n + 15, 15, 143]} for n in range(8)]
        one_large = {"boxes": [{"lo": [0] * 3, "hi": [127] * 3}, *small]}
        runs.append(("one box of 128^3 and 8 of 16^3, with 64 multiply-adds", one_large, ["heavy"]))
    program = peers.library_benchmark("lambda", bench.program)
    for name, layout, options in runs:
        boxes = bench.boxes_of(layout)
        times = peers.time_lambda(program, boxes, *options)
        if loops := [time for way, time in times.items() if way.startswith("openmp-loop")]:
            times["openmp-loop"] = min(loops)
        yield {"layout": name} | {
            way: digits(1e6 * times[way]) if way in times else ""
            for way in [
                *columns,
                "parallel_for",
                "independent",
                "as_output",
                "parallel_reduce",
                "plan",
            ]
        }


def halo(bench: Bench) -> Iterator[Row]:
    """Halo::fill of 5 components and 2 ghosts, periodic, with corners: milliseconds"""
    layouts = {f"256^3 in {side}^3 boxes": grid([256] * 3, side) for side in (16, 32, 64, 128)}
    program = peers.library_benchmark("halo", bench.program)
    amrex = bench.amrex_program("amrex_halo")
    for name, layout in {**layouts, **bench.real_layout()}.items():
        boxes = bench.boxes_of(layout)
        times = peers.time_halo(program, amrex, boxes)
        row = {"layout": name} | {way: digits(1e3 * time) for way, time in times.items()}
        yield row | ({"AMReX over fill": f"{times['AMReX'] / times['fill']:.2f}"} if amrex else {})


def gather(bench: Bench) -> Iterator[Row]:
    """An exchange and a 7-point lambda, periodic, on the library: microseconds"""
    layouts = {
        "256^3 in 16^3 boxes": grid([256] * 3, 16),
        "256^3 in 32^3 boxes": grid([256] * 3, 32),
        "256^3 in sides of 8 to 48": grid([256] * 3, {"min": 8, "max": 48}),
        "128^3 in 8^3 boxes": grid([128] * 3, 8),
    }
    program = peers.library_benchmark("gather", bench.program)
    for name, layout in {**layouts, **bench.real_layout()}.items():
        boxes = bench.boxes_of(layout)
        filled, gathered = map(float, peers.output_of(program, boxes).split())
        yield {
            "layout": name,
            "fill and launch": digits(1e6 * filled),
            "gather": digits(1e6 * gathered),
            "gain": f"{filled / gathered:.2f}",
        }


def calls(bench: Bench) -> Iterator[Row]:
    """Each call's time over that of a flat kernel that moves as many bytes, in double / float"""
    program = peers.library_benchmark("calls", bench.program)
    rows: dict[tuple[str, str], Row] = {}
    for line in peers.output_of(program, bench.options.seed).splitlines():
        call, shape, size, _, seconds, flat = line.split("\t")
        row = rows.setdefault((size, call), {"call": call, "data": size})
        ratio = f"{float(seconds) / float(flat):.1f}"
        row[shape] = f"{row[shape]} / {ratio}" if shape in row else ratio
    yield from rows.values()


def order(bench: Bench) -> Iterator[Row]:
    """Views indexed (i, j, k): the time under LayoutRight over that under LayoutLeft"""
    programs = [peers.library_benchmark(name, bench.program) for name in ("left", "right")]
    for side in (16, 64):
        boxes = bench.boxes_of(grid([256] * 3, side))
        left, right = (map(float, peers.output_of(one, boxes).split()) for one in programs)
        ratios = (f"{of_right / of_left:.2f}" for of_left, of_right in zip(left, right))
        yield {"box side": str(side)} | dict(zip(("a launch", "a fill", "a gather"), ratios))


def regrid(bench: Bench) -> Iterator[Row]:
    """A new Halo, a pack, a plan and the first fill, and other costs of a regrid: milliseconds"""
    meshes = {
        "320^3 in 16^3 blocks, 1 ghost": ("uniform", 320),
        "three levels of 8^3 leaves, 2 ghosts, 5 components": ("levels", 128),
        "the same with minmod": ("minmod", 128),
        "320^3 in sides of 8 to 24": ("uneven", 320),
        **{f"a box with {n} neighbours": ("neighbours", n) for n in (10_000, 20_000, 40_000)},
    }
    program = peers.library_benchmark("regrid", bench.program)
    parts = ("regrid", "Halo", "a later fill", "FluxRegister", "remap")
    for name, arguments in meshes.items():
        boxes, peak, *times = peers.output_of(program, *arguments).split()
        row = {"mesh": name, "boxes": boxes, "bytes a box": digits(float(peak))}
        yield row | {part: digits(1e3 * float(time)) for part, time in zip(parts, times)}


def chains(bench: Bench) -> Iterator[Row]:
    """A step as a chain: times as fast as a fused launch for each kernel, and its microseconds"""
    cube = [256 if bench.on_gpu else 128] * 3
    tall = [256, 256, 512 if bench.on_gpu else 128]
    domains = {
        "gas": cube,
        "diffusion": tall,
        "flat-gas": [4096, 4096, 1] if bench.on_gpu else [1536, 1536, 1],
        "wide": [128 if bench.on_gpu else 64] * 3,
        "smoother": tall,
        "resistive": cube,
    }
    sides = {"sides of 16": 16, "64": 64, "8 to 48": {"min": 8, "max": 48}}
    program = peers.library_benchmark("chain", bench.program)
    for step, domain in domains.items():
        row = {"step": step, "cells": " x ".join(map(str, domain))}
        for name, side in sides.items():
            time, gain = peers.time_chain(program, bench.boxes_of(grid(domain, side)), step)
            row[name] = f"{gain:.2f} ({digits(1e6 * time)})"
        yield row


SUITES = (library, halo, gather, calls, order, regrid, chains)
