import csv
import os
import shutil
import signal
import subprocess
import sys

from support import PARTITA, ROOT, InFolder

from lib import findings  # isort: skip


class Scale(InFolder):
    def setUp(self):
        super().setUp()
        self.case(
            layout={"parts": {"count": 10}},
            workloads=["triad"],
            strategies=["separate", "fused"],
            policies=["range"],
        )

    def scale(self, *flags, source="case.yaml", status=0):
        return self.script("scale", source, "--binary", PARTITA, "-o", "out", *flags, status=status)

    def rows(self, column="id", value="triad/fused/range"):
        with (self.folder / "out/results.csv").open(newline="", encoding="utf-8") as file:
            return [row for row in csv.DictReader(file) if row[column] == value]

    def test_a_study_file_as_windows_saves_it(self):
        study = "\ufeffCase: case.yaml\r\nthreads: [1, 2]  # both\r\npartitions: [3, 3e1]\r\n"
        done = self.scale(source=self.write("study.yaml", study))
        rows = self.rows()
        self.assertEqual([row["partitions"] for row in rows], ["3", "3", "30", "30"])
        if rows[0]["backend"] == "openmp":
            self.assertEqual([row["threads"] for row in rows], ["1", "2", "1", "2"])
        for row in rows:
            self.assertAlmostEqual(float(row["answer"]) / 3.233274950290875e6, 1, places=11)
        for heading in ("strong scaling", "crossover", "METG"):
            self.assertIn(heading, done.stdout)

    def test_weak_scaling_grows_the_layout_and_the_sieve(self):
        self.scale("--threads=1,2", "--scaling=weak", "--set=workloads={sieve: {to: 500}}")
        rows = self.rows(value="sieve/fused/range")
        found = [(row["cells"], row["partitions"], row["answer"]) for row in rows]
        self.assertEqual(found, [("1000000", "10", "95"), ("2000000", "20", "168")])

    def test_a_grid_sweeps_box_size_unevenness_and_instances(self):
        grid = "--set=layout={grid: {domain: [64, 64]}}"
        self.scale(grid, "--box=8,16", "--unevenness=1,3", "--instances=2")
        rows = self.rows()
        self.assertEqual([row["partitions"] for row in rows[:2]], ["64", "16"])
        self.assertIn('"box":{"min":8,"max":24}', rows[3]["case"])
        self.assertIn('"instances":2', rows[3]["case"])

    def test_keeps_a_failed_point_and_goes_on(self):
        done = self.scale("--partitions=2000000,5", status=2)
        self.assertIn("layout.parts.count", done.stderr)
        self.assertEqual(len(self.rows()), 1)
        self.assertIn("layout.parts.count", self.rows("kind", "failed")[0]["error"])

    def test_resumes_after_an_interruption_unless_the_case_has_changed(self):
        # The launcher holds the second point until the file `go` exists.
        wait = 'case "$*" in *count=4*) until [ -e go ]; do echo >held; sleep 0.1; done;; esac'
        self.write("launch", f'{wait}; exec "$@"')
        flags = ["--partitions=3,4", "--launcher=sh launch"]
        words = [sys.executable, "-B", ROOT / "scripts/scale", "case.yaml", "--binary", PARTITA]
        with subprocess.Popen([*words, "-o", "out", *flags], cwd=self.folder) as first:
            self.call("sh", "-c", "until [ -e held ]; do sleep 0.1; done")
            first.send_signal(signal.SIGTERM)
        self.assertEqual((first.returncode, len(self.rows())), (130, 1))
        self.write("go", "")
        self.assertEqual(self.scale(*flags).stderr.count("kept from before"), 1)
        self.assertEqual(len(self.rows()), 2)
        self.assertNotIn("kept", self.scale(*flags, "--set=layout.parts.seed=2").stderr)

    def test_runs_again_after_the_layout_file_or_the_binary_has_changed(self):
        self.write("boxes.csv", "lo,hi\n0,3\n4,9\n")
        copy = shutil.copy(PARTITA, self.folder / "program")
        flags = ["--set=layout={file: boxes.csv}", f"--binary={copy}"]
        self.scale(*flags)
        self.assertIn("kept", self.scale(*flags).stderr)
        self.write("boxes.csv", "lo,hi\n0,4\n5,9\n")  # as many boxes and cells
        self.assertIn("before an input file changed", self.scale(*flags, "--gather").stderr)
        self.assertNotIn("kept", self.scale(*flags).stderr)
        with copy.open("ab") as program:
            program.write(b"\0")
        self.assertNotIn("kept", self.scale(*flags).stderr)

    def test_a_damaged_point_is_named_and_run_again(self):
        self.scale()
        for kind, text in (("json", ""), ("json", '{"format": 1, "results": 5}'), ("csv", "")):
            point = next(self.folder.glob(f"out/points/*.{kind}"))
            point.write_text(text)
            self.assertIn(point.name, self.scale("--gather", status=3).stdout)
            self.assertIn("running again", self.scale().stderr)
            self.assertEqual(len(self.rows()), 1)

    def test_the_ranks_that_ran_must_be_those_asked_for(self):
        done = self.scale("--ranks=2", "--launcher=env IGNORED={ranks}", status=3)
        self.assertIn("2 ranks were asked for, but 1 ran", done.stderr)
        self.assertEqual(self.read("out/study.json")["rows"], [])

    def test_no_output_replaces_an_input(self):
        self.write("boxes.csv", "lo,hi\n0,3\n")
        for name in ("case.yaml", "boxes.csv", "out/study.json"):
            done = self.scale("--set=layout={file: boxes.csv}", f"--slurm={name}", status=2)
            self.assertIn("would be overwritten", done.stderr)
        self.scale()
        self.scale(f"--slurm={next(self.folder.glob('out/points/*.json'))}", status=2)

    def test_a_slurm_array_runs_one_point_a_task(self):
        self.scale("--partitions=3,4", "--slurm=job.sh")
        self.assertRegex((self.folder / "job.sh").read_text(), r"(?s)--array=0-1.* srun -n 1 -c 1 ")
        self.scale("--partitions=3,4", "--slurm=job.sh", "--launcher=env")
        self.call("env", "SLURM_ARRAY_TASK_ID=1", "bash", "job.sh")
        self.assertIn("not run", self.scale("--partitions=3,4", "--gather", status=3).stdout)
        self.assertEqual([row["partitions"] for row in self.rows()], ["4"])

    def test_slurm_asks_for_each_points_own_resources(self):
        self.scale("--ranks=1,64", "--threads=1,4", "--ranks-per-node=8", "--slurm=job.sh")
        (self.folder / self.write("sbatch", '#!/bin/sh\necho "$@"')).chmod(0o755)
        path = f"PATH={self.folder}:{os.environ['PATH']}"
        calls = self.call("env", path, "bash", "job.sh", "--time=5").stdout.splitlines()
        self.assertEqual(len(calls), 4)
        self.assertRegex(calls[0], "^--array=0-0 --nodes=1 --ntasks=1 --cpus-per-task=1 .*--time=5")
        self.assertRegex(calls[3], "^--array=3-3 --nodes=8 --ntasks=64 --cpus-per-task=4 ")
        self.assertEqual("--gpus-per-task=1" in calls[0], os.environ["BACKEND"] in ("cuda", "hip"))

    def test_a_slurm_array_stays_within_the_default_size(self):
        self.scale("--partitions=" + ",".join(map(str, range(1, 1004))), "--slurm=job.sh")
        script = (self.folder / "job.sh").read_text()
        self.assertIn("--array=0-1000\n", script)
        self.assertEqual(script.count("--json="), 1003)

    def test_every_shipped_study_can_be_planned(self):
        studies = [p for p in ROOT.glob("inputs/**/*.yaml") if "\ncase:" in p.read_text()]
        self.assertTrue(studies)
        for study in studies:
            self.scale("--slurm=job.sh", source=study)

    def test_errors_name_file_line_and_cause(self):
        for line, cause in {
            "thread: 1": "unknown key 'thread'; did you mean threads?",
            "box: [1.5]": "box: '1.5' is not a whole number",
            "case: other": "key 'case' is repeated",
            "ranks: ]": "not valid YAML",
            "\tranks: 1": "has a tab",
            "\u00a0ranks: 1": "has a no-break space",
            "ranks:\u00a01": "has a no-break space",
        }.items():
            study = self.write("study.yaml", f"case: case.yaml\n{line}")
            self.assertIn(f"study.yaml:2: {cause}", self.scale(source=study, status=2).stderr)


class Findings(InFolder):
    @staticmethod
    def curve(*points):
        return [
            {"box_cells": cells, "rate": rate, "speedup": {"low": gain, "median": gain}}
            | {"seconds": {"median": 1 / rate}, "workers": 2, "partitions": 1000 / cells}
            for cells, rate, gain in points
        ]

    def test_metg_is_where_half_the_peak_is_crossed(self):
        curve = self.curve((100, 8, 1), (1, 2, 1), (1000, 8, 1))
        found = findings.metg(curve, 8)
        self.assertAlmostEqual(found["cells"], 10)
        self.assertAlmostEqual(found["seconds"], 2 * (1 / 4) / (1000 / 10))
        self.assertTrue(findings.metg(curve, 4)["at_most"])
        self.assertIsNone(findings.metg(curve, 17))

    def test_the_crossover_follows_the_last_clear_gain(self):
        curve = self.curve((1, 1, 9), (10, 1, 1), (100, 1, 1.5), (1000, 1, 1.01))
        self.assertEqual(findings.crossover(curve), {"pays_up_to": 100, "stops_by": 1000})

    def test_a_gain_is_clear_only_where_a_verdict_calls_it_so(self):
        curve = [
            {"box_cells": cells, "speedup": {"low": low, "median": median}}
            for cells, low, median in ((1, 1.021, 1.051), (10, 1.03, 1.049), (100, 1.019, 1.2))
        ]
        self.assertEqual(findings.crossover(curve), {"pays_up_to": 1, "stops_by": 10})


class Benchmark(InFolder):
    def test_prints_a_table_of_positive_times(self):
        flags = ["--binary", PARTITA, "--samples", "1", "--set", "policies=range"]
        lines = self.script("benchmark", "launches", *flags).stdout.splitlines()
        header, _, row = (line.split("|")[1:-1] for line in lines[-3:])
        times = {name.strip(): float(value.replace(",", "")) for name, value in zip(header, row)}
        self.assertGreater(min(times["separate"], times["graph"]), 0)
