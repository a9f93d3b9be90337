"""Compares the program with tests/dense_sums.cpp, on a sample of every layout format."""

import csv
import os
import subprocess

from support import PARTITA, ROOT, InFolder

DATA = ROOT / "tests/data"
BOXES = "((0,0) (7,3) (0,0))\n((0,4) (4,7) (0,0))\n"
DOMAIN = "((0,0) (7,7) (0,0))"
TEXTS = {
    "domain and list": f"{DOMAIN} 2\n{BOXES}",
    "multilevel grids": f"2\n{DOMAIN} 2\n{BOXES}((0,0) (15,15) (0,0)) 1\n((2,2) (9,5) (0,0))\n",
    "fixed grids": f"1\n2\n{BOXES}",
    "table": "level,lo_i,hi_i\n0,-5,9\n0,10,11\n1,0,7\n",
    "enzo": "Grid = 1\nGridRank = 2\nGridStartIndex = 3 3\nGridEndIndex = 10 8\n"
    "GridLeftEdge = 0 0\nGridRightEdge = 4 3\n",
}
FILES = [
    "amrex/plt00000",
    "amrex/chk00000",
    "amrex/inputs",
    "amrex/written.boxarray",
    "athena/flat.athinput",
    "athena/mesh_structure.dat",
    "parthenon/flat.in",
]


def dense_sums(dimensions, boxes):
    rows = "".join(" ".join(map(str, box)) + "\n" for box in boxes)
    words = [os.environ["DENSE_SUMS"], str(dimensions)]
    done = subprocess.run(words, input=rows, capture_output=True, text=True, check=True)
    return [float(word) for word in done.stdout.split()]


class Answers(InFolder):
    def expect_close(self, found, expected, about):
        for one, other in zip(found, expected):
            self.assertAlmostEqual(one / other, 1, 11, about)

    def test_the_dense_program_gives_the_sums_that_other_tests_quote(self):
        for dimensions, box, *sums in [
            (3, (0, 0, 0, 0, 0, 0), 1.868743298111340, 1.654921279156346e-2),
            (2, (-4, -4, 0, 4, 4, 0), 258.1585804344590, 155.5612433696091),
            (1, (0, 0, 0, 999_999, 0, 0), 3.233274950290875e6, 2.290898605792812e6),
            (3, (0, 0, 0, 255, 255, 255), 5.424623105663023e7, 3.757672139022775e7),
        ]:
            self.expect_close(dense_sums(dimensions, [box]), sums, box)

    def test_every_format_runs_to_the_dense_answer(self):
        layouts = [{"file": str(DATA / name)} for name in FILES]
        layouts += [{"file": self.write(name, text), "ratio": 2} for name, text in TEXTS.items()]
        workloads = ["triad", {"name": "stencil", "radius": 1, "periodic": False}]
        for layout in layouts:
            case = self.case(layout=layout, workloads=workloads, strategies="fused")
            report = self.results(case)
            self.call(PARTITA, "inspect", case, "--boxes", "boxes.csv")
            levels = {}
            for row in csv.DictReader((self.folder / "boxes.csv").read_text().splitlines()):
                corners = [row.get(f"{end}_{axis}", 0) for end in ("lo", "hi") for axis in "ijk"]
                levels.setdefault(row["level"], []).append(corners)
            sums = [dense_sums(report["layout"]["dimensions"], boxes) for boxes in levels.values()]
            answers = {result["workload"]: result["answer"] for result in report["results"]}
            self.expect_close([answers["triad"], answers["stencil"]], map(sum, zip(*sums)), layout)
