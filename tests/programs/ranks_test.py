import os

from support import PARTITA, ROOT, InFolder, mpirun

STENCIL = {"name": "stencil", "levels": "coupled"}
WORKLOADS = [
    {"name": "triad"},
    {**STENCIL, "label": "copy", "periodic": True},
    {
        **STENCIL,
        "label": "direct",
        "halo": "direct",
        "radius": 2,
        "components": 2,
        "buffers": "staged",
    },
    {"name": "euler", "levels": "coupled", "periodic": True},
    {
        "name": "step",
        "fields": {"u": 2, "v": 1},
        "levels": "coupled",
        "kernels": [
            {"exchange": "u"},
            {"name": "smooth", "reads": {"field": "u"}, "writes": "v", "reduce": "sum"},
            {"name": "update", "reads": ["v", "smooth"], "writes": "u"},
        ],
    },
    {"name": "sieve", "to": 100_000},
    {"name": "average"},
    {"name": "spread", "width": 3},
]


class Ranks(InFolder):
    def expect_one_ranks_answers(self, case, counts, threads=1):
        alone = {result["id"]: result["answer"] for result in self.results(case)["results"]}
        for ranks in counts:
            report = self.results(case, *mpirun(ranks, threads))
            self.assertEqual(report["machine"]["ranks"], ranks)
            self.assertEqual([result["id"] for result in report["results"]], list(alone))
            for result in report["results"]:
                self.assertAlmostEqual(result["answer"] / alone[result["id"]], 1, 11, result["id"])
        return report

    def test_coupled_levels_on_one_to_four_ranks(self):
        layout = {"amr": {"domain": [8, 8, 8], "levels": 3, "box": {"min": 4, "max": 16}}}
        case = self.case(layout=layout, workloads=WORKLOADS, policies="range")
        report = self.expect_one_ranks_answers(case, (1, 2, 3, 4))
        stencil = next(result for result in report["results"] if result["id"] == "copy/fused/range")
        self.assertGreater(stencil["ranks"]["message_seconds"], 0)

    def test_a_mesh_of_leaves_with_corners(self):
        deck = str(ROOT / "tests/data/athena/polar.athinput")
        copy = {**STENCIL, "label": "copy", "corners": True}
        direct = {**STENCIL, "label": "direct", "halo": "direct"}
        case = self.case(layout={"file": deck}, workloads=[copy, direct], policies="range")
        report = self.expect_one_ranks_answers(case, (2, 3))
        self.assertEqual(
            {result["id"].split("/")[0] for result in report["results"]}, {"copy", "direct"}
        )

    def test_the_librarys_halo_on_one_to_four_ranks(self):
        for ranks in (1, 2, 3, 4):
            self.call(*mpirun(ranks), os.environ["HALO_MPI_TESTS"])

    def test_more_ranks_than_partitions(self):
        layout = {"parts": {"sizes": [700, 3]}}
        for strategies in ({}, {"strategies": [{"name": "fused", "order": "space"}]}):
            case = self.case(layout=layout, workloads=WORKLOADS, policies="team", **strategies)
            self.expect_one_ranks_answers(case, (4,))

    def test_ranks_of_two_threads_dealt_by_metis(self):
        layout = {"grid": {"domain": [40, 30], "box": {"min": 3, "max": 9}}}
        joins = [{"name": "instances", "join": join} for join in ("phase", "step", "edges")]
        pools = [{"name": "tasks", "pool": pool} for pool in ("stealing", "workgraph")]
        case = self.case(
            layout=layout,
            workloads=["stencil", "euler"],
            strategies=joins + pools,
            policies="range",
            ranks={"partitioner": "metis"},
        )
        self.expect_one_ranks_answers(case, (2,), threads=2)

    def test_messages_keep_their_order_when_they_are_timed_alone(self):
        case = self.case(
            layout={"grid": {"domain": [16, 8], "box": 4}},
            workloads={"euler": {"kernel": "tuned"}},
            strategies=[{"name": "tasks", "pool": pool} for pool in ("stealing", "workgraph")],
            policies="range",
            measure={"samples": 1, "steps": 2},
        )
        report = self.expect_one_ranks_answers(case, (2,), threads=2)
        self.assertGreater(report["results"][0]["phase_seconds"]["messages"], 0)

    def test_padding_that_one_rank_refuses_is_skipped_by_all(self):
        case = self.case(
            layout={"parts": {"sizes": [50, 10000, *[1] * 30]}},
            ranks={"mapping": [0, *[1] * 31]},
            workloads="triad",
            strategies=["padded", "fused"],
        )
        skipped = self.results(case, *mpirun(2))["skipped"]
        self.assertEqual([entry["strategy"] for entry in skipped], ["padded", "padded"])
        self.assertIn("another rank", skipped[0]["reason"])

    def test_an_error_on_one_rank_or_on_all_gives_one_message(self):
        case = self.case(layout={"parts": {"count": 4}})
        for flag, cause in {
            "--csv=no/such/folder": "cannot be written",
            "--set=x=1": "unknown key",
        }.items():
            done = self.call(*mpirun(3), PARTITA, "run", case, flag, status=2)
            self.assertEqual(done.stderr.count(cause), 1, done.stderr)

    def study_of_two_ranks(self, case, *flags):
        launcher = ["--binary", PARTITA, "--ranks=1,2", "--launcher", os.environ["MPIEXEC"]]
        out = self.script("scale", case, "-o", "out", *launcher, *flags).stdout
        study = self.read("out/study.json")
        reports = [self.read("out/" + point["file"]) for point in study["points"]]
        return out, study, reports

    def test_the_model_takes_given_speeds_and_what_a_plain_copy_loses(self):
        layout = {"grid": {"domain": [32, 32, 32]}}
        case = self.case(layout=layout, workloads="stencil", strategies="fused")
        out, study, reports = self.study_of_two_ranks(case, "--latency=1", "--bandwidth=8192")
        alone, together = (
            entry["seconds"]["median"]
            for report in reports
            for entry in report["references"]
            if entry["id"] == "stencil/unpartitioned-copy"
        )
        for strategy in ("fused", "fused/lambda"):
            one, two = (row for row in study["scaling"] if row["strategy"] == strategy)
            copying = min(alone, one["seconds"])
            work = (one["seconds"] - copying) / 2 + copying * together / alone
            self.assertAlmostEqual(two["model_seconds"], work + 1 + 1)
            self.assertIn(f"{two['model_seconds'] / two['seconds'] - 1:+.0%}", out)

    def test_the_model_is_calibrated_on_packing_and_messages(self):
        case = self.case(
            layout={"grid": {"domain": [32, 32, 32]}},
            workloads={"euler": {"kernel": "tuned"}},
            strategies="fused",
            policies="range",
            measure={"samples": 2},
        )
        out, study, reports = self.study_of_two_ranks(case, "--latency=1")
        one, two = study["scaling"]
        phases = reports[1]["results"][0]["phase_seconds"]
        exchange = phases["pack"] + phases["messages"]
        if exchange >= two["seconds"]:
            self.skipTest("the machine is too busy to time the messages")
        self.assertAlmostEqual(two["model_seconds"], one["seconds"] / 2 + 1 + exchange)
        self.assertIn(f"{study['rows'][1]['measured_speeds']['cell_rate']:.3g}", out)
