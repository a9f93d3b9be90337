"""What release 0.1.0 (format 1) wrote, in tests/released, keeps its meaning."""

import csv
import json
import math
import shutil

from support import PARTITA, ROOT, InFolder

RELEASED = ROOT / "tests/released"


def released(name):
    return json.loads((RELEASED / "results" / name).read_text(encoding="utf-8"))


def fields_of(value, path=""):
    """The path of every field. Lists are merged, since their entries may come in any order."""
    if isinstance(value, list):
        return {field for item in value for field in fields_of(item, path)}
    if not isinstance(value, dict):
        return set()
    own = {f"{path}.{key}" for key in value}
    return own.union(*(fields_of(item, f"{path}.{key}") for key, item in value.items()))


def columns_of(path):
    with path.open(encoding="utf-8", newline="") as file:
        return next(csv.reader(file))


class Released(InFolder):
    def expect_results(self, old, new):
        on_gpu = new["machine"]["backend"] in ("cuda", "hip")
        if on_gpu:
            self.skipTest("these results are a host's, which has other strategies and shapes")
        if not new["machine"]["kokkos_kernels"]:
            old["references"] = [r for r in old["references"] if "kokkos-kernels" not in r["id"]]
        self.assertEqual(fields_of(old) - fields_of(new), set())
        for part in ("results", "references"):
            found = {result["id"]: result for result in new[part]}
            for before in old[part]:
                after = found[before["id"]]
                for key in ("workload", "label", "strategy", "policy", "verified", "launches"):
                    self.assertEqual(after.get(key), before.get(key), before["id"])
                self.assertIn(after.get("kernel"), ("tuned", None))
                if before["verified"]:
                    self.assertTrue(math.isclose(after["answer"], before["answer"], rel_tol=1e-11))

    def test_each_case_gives_its_results_and_fields(self):
        for case in sorted((RELEASED / "cases").glob("*.yaml")):
            with self.subTest(case.name):
                self.expect_results(released(f"{case.stem}.json"), self.results(case))

    def test_the_case_in_each_result_still_runs(self):
        points = sorted((RELEASED / "results/study/points").glob("*.json"))
        for name in ["everything.json", "share.json", "tuned.json", "variants.json", *points]:
            with self.subTest(name):
                old = released(name)
                self.expect_results(old, self.results(self.write("case.json", old["case"])))

    def test_csv_columns_stay_in_their_places(self):
        self.call(PARTITA, "run", RELEASED / "cases/share.yaml", "--csv", "out.csv")
        old = columns_of(RELEASED / "results/share.csv")
        self.assertEqual(columns_of(self.folder / "out.csv")[: len(old)], old)

    def test_inspect_keeps_its_fields(self):
        old = released("inspect.json")
        case = self.write("case.json", old["case"])
        self.call(PARTITA, "inspect", case, "--parts=4", "--ranks=2,8", "--json=out.json")
        self.assertEqual(fields_of(old) - fields_of(self.read("out.json")), set())
        self.assertEqual(self.read("out.json")["layout"], old["layout"])

    def test_an_old_study_can_be_gathered(self):
        shutil.copytree(RELEASED / "results/study", self.folder / "study")
        case = RELEASED / "cases/share.yaml"
        self.script("scale", case, "--threads=1,2", "--gather", "-o", "study", "--binary", PARTITA)
        self.assertEqual(
            self.read("study/study.json")["rows"], released("study/study.json")["rows"]
        )

    def test_the_scripts_open_old_results(self):
        old = RELEASED / "results/share.json"
        self.script("report", old, RELEASED / "results/study", "-o", "page")
        page = (self.folder / "page/index.html").read_text(encoding="utf-8")
        self.assertIn("stencil/fused/range", page)
        self.results(RELEASED / "cases/share.yaml")
        self.assertIn("triad/fused/team", self.script("compare", old, "out.json").stdout)
