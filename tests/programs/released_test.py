"""What each release wrote, and the programs of its manual, in tests/released, keep working."""

import csv
import json
import math
import os
import shutil
from pathlib import Path

from support import PARTITA, ROOT, InFolder

RELEASES = sorted((ROOT / "tests/released").iterdir())
FIRST, SECOND = RELEASES[:2]


def released(name, release=FIRST):
    return json.loads((release / "results" / name).read_text(encoding="utf-8"))


def fields_of(value, path=""):
    """The path of every field. Lists are merged, since their entries may come in any order."""
    if isinstance(value, list):
        return {field for item in value for field in fields_of(item, path)}
    if not isinstance(value, dict):
        return set()
    own = {f"{path}.{key}" for key in value}
    return own.union(*(fields_of(item, f"{path}.{key}") for key, item in value.items()))


# On a Halo, one task fills a box from all levels (the first two), and a share packs and unpacks.
STENCIL_LAUNCHES = {448: 349, 4: 3, 30: 46, 2: 7}


def is_retired(result):
    """Euler's tuned kernel became a chain, which has one policy."""
    is_tuned_euler = result["workload"] == "euler" and result.get("kernel") == "tuned"
    return is_tuned_euler and result.get("policy") in ("mdrange", "team")


def columns_of(path):
    with path.open(encoding="utf-8", newline="") as file:
        return next(csv.reader(file))


class Released(InFolder):
    def expect_launches(self, before, after, has_new_exchange):
        """Euler's chain gathers, which saves its fills. Between levels, parts of them remain."""
        old, new, name = before.get("launches"), after.get("launches"), before["id"]
        if has_new_exchange:
            old = STENCIL_LAUNCHES.get(old, old)
        if old is None or before["workload"] != "euler" or name.endswith("/lambda"):
            self.assertEqual(new, old, name)
            return
        without_fills = old - 2 * ((old - 1) // 5)  # of dt, two fills and two stages, and a join
        if name.startswith("alone/"):
            self.assertEqual(new, without_fills, name)
        else:
            self.assertIn(new, range(without_fills, old + 1), name)

    def expect_results(self, old, new):
        on_gpu = new["machine"]["backend"] in ("cuda", "hip")
        if on_gpu:
            self.skipTest("these results are a host's, which has other strategies and shapes")
        if not new["machine"]["kokkos_kernels"]:
            old["references"] = [r for r in old["references"] if "kokkos-kernels" not in r["id"]]
        old["results"] = [result for result in old["results"] if not is_retired(result)]
        self.assertEqual(fields_of(old) - fields_of(new), set())
        for part in ("results", "references"):
            found = {result["id"]: result for result in new[part]}
            for before in old[part]:
                after = found[before["id"]]
                for key in ("workload", "label", "strategy", "policy", "verified"):
                    self.assertEqual(after.get(key), before.get(key), before["id"])
                has_new_exchange = before["id"].startswith("ghosts/") or (
                    before["workload"] == "stencil" and "share" in old["case"]["layout"]
                )
                self.expect_launches(before, after, has_new_exchange)
                self.assertIn(after.get("kernel"), (before.get("kernel", "tuned"), None))
                if before["verified"]:
                    self.assertTrue(math.isclose(after["answer"], before["answer"], rel_tol=1e-11))

    def test_each_case_gives_its_results_and_fields(self):
        for release in RELEASES:
            for case in sorted((release / "cases").glob("*.yaml")):
                with self.subTest(case.name):
                    self.expect_results(released(f"{case.stem}.json", release), self.results(case))

    def test_the_case_in_each_result_still_runs(self):
        points = sorted((FIRST / "results/study/points").glob("*.json"))
        runs = [
            release / "results" / f"{case.stem}.json"
            for release in RELEASES
            for case in (release / "cases").glob("*.yaml")
        ]
        for name in [*runs, *points]:
            with self.subTest(name):
                old = released(name)
                self.expect_results(old, self.results(self.write("case.json", old["case"])))

    def test_csv_columns_stay_in_their_places(self):
        self.call(PARTITA, "run", FIRST / "cases/share.yaml", "--csv", "out.csv")
        old = columns_of(FIRST / "results/share.csv")
        self.assertEqual(columns_of(self.folder / "out.csv")[: len(old)], old)

    def test_inspect_keeps_its_fields(self):
        old = released("inspect.json")
        case = self.write("case.json", old["case"])
        self.call(PARTITA, "inspect", case, "--parts=4", "--ranks=2,8", "--json=out.json")
        self.assertEqual(fields_of(old) - fields_of(self.read("out.json")), set())
        self.assertEqual(self.read("out.json")["layout"], old["layout"])

    def test_an_old_study_can_be_gathered(self):
        shutil.copytree(FIRST / "results/study", self.folder / "study")
        for gathered in ("study.json", "results.csv"):
            (self.folder / "study" / gathered).unlink()
        case = FIRST / "cases/share.yaml"
        self.script("scale", case, "--threads=1,2", "--gather", "-o", "study", "--binary", PARTITA)
        self.assertEqual(
            self.read("study/study.json")["rows"], released("study/study.json")["rows"]
        )
        old = columns_of(FIRST / "results/study/results.csv")
        self.assertEqual(columns_of(self.folder / "study/results.csv")[: len(old)], old)

    def test_the_scripts_open_old_results(self):
        old = FIRST / "results/share.json"
        self.script("report", old, FIRST / "results/study", "-o", "page")
        page = (self.folder / "page/index.html").read_text(encoding="utf-8")
        self.assertIn("stencil/fused/range", page)
        self.results(FIRST / "cases/share.yaml")
        self.assertIn("triad/fused/team", self.script("compare", old, "out.json").stdout)

    def test_the_report_opens_a_run_advice_and_a_profile(self):
        names = {"euler": "coupled/fused", "advise": "team-per-row", "profile": "diffuse"}
        self.script("report", *(SECOND / f"results/{name}.json" for name in names), "-o", "page")
        page = (self.folder / "page/index.html").read_text(encoding="utf-8")
        for words in names.values():
            self.assertIn(words, page)
        self.results(SECOND / "cases/described.yaml")
        compared = self.script("compare", SECOND / "results/described.json", "out.json")
        self.assertIn("step/separate/range/lambda", compared.stdout)

    def test_the_programs_of_the_manual_build_and_run(self):
        cmake = os.environ["CMAKE"]
        self.call(cmake, "--install", Path(PARTITA).parent, "--prefix", "prefix")
        prefix = f"-DCMAKE_PREFIX_PATH={self.folder / 'prefix'}"
        self.call(cmake, "-GNinja", "-S", SECOND / "programs", "-B", "build", prefix)
        self.call(cmake, "--build", "build")
        for name, expected in {
            "readme": r"(?m)^least: 0\.5$",
            "tutorial": r"(?m)^same$",
            "own_kernel": r"(?m)^pressure: .*times as fast",
            "heat": r"-0\.380836896259$",
        }.items():
            self.assertRegex(self.call(f"build/{name}").stdout, expected)
