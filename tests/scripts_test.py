"""Runs the scripts end to end. PARTITA names the binary."""

import csv
import os
import subprocess
import sys
import tempfile
import unittest
from pathlib import Path

ROOT = Path(__file__).resolve().parents[1]


def script(name, *arguments):
    command = [sys.executable, "-B", ROOT / "scripts" / name, "--binary", os.environ["PARTITA"]]
    return subprocess.run([*command, *arguments], capture_output=True, text=True, check=False)


class Scale(unittest.TestCase):
    def sweep(self, partitions):
        with tempfile.TemporaryDirectory() as folder:
            output = Path(folder) / "sweep.csv"
            done = script(
                "scale",
                ROOT / "inputs/geometric-parts.yaml",
                *("--threads", "1,2", "--partitions", partitions, "-o", output),
                *("--set", "measure={samples: 2, steps: 1}"),
            )
            with output.open(newline="") as rows:
                return done, [r for r in csv.DictReader(rows) if r["id"] == "triad/fused/range"]

    def test_has_a_row_for_each_point(self):
        done, rows = self.sweep("3,30")
        self.assertEqual(done.returncode, 0, done.stderr)
        self.assertEqual([row["partitions"] for row in rows], ["3", "30", "3", "30"])
        if rows[0]["backend"] == "openmp":
            self.assertEqual([row["threads"] for row in rows], ["1", "1", "2", "2"])
        for row in rows:
            self.assertAlmostEqual(float(row["answer"]) / 3.233274950290875e6, 1, places=11)

    def test_goes_on_after_a_point_that_fails(self):
        done, rows = self.sweep("2000000,5")
        self.assertEqual(done.returncode, 2)
        self.assertIn("layout.parts.count", done.stderr)
        self.assertEqual(len(rows), 2)


class Benchmark(unittest.TestCase):
    def test_prints_a_table_of_positive_times(self):
        done = script("benchmark", "launches", "--samples", "1", "--set", "policies=range")
        self.assertEqual(done.returncode, 0, done.stderr)
        header, _, row = (line.split("|")[1:-1] for line in done.stdout.splitlines()[-3:])
        times = {name.strip(): float(value.replace(",", "")) for name, value in zip(header, row)}
        self.assertGreater(min(times["separate"], times["graph"]), 0)


if __name__ == "__main__":
    unittest.main()
