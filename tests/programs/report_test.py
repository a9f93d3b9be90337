import base64
import re
import sys

from support import PARTITA, ROOT, InFolder


class Report(InFolder):
    def page(self, *arguments):
        self.script("report", *arguments)
        return (self.folder / "report/index.html").read_text(encoding="utf-8")

    def test_a_run_gives_a_page_that_stands_alone_and_keeps_names_as_text(self):
        label = "<script>$x^{$&"
        layout = {"amr": {"domain": [32, 32], "levels": 2}}
        self.results(self.case(layout=layout, workloads={"name": "stencil", "label": label}))
        page = self.page("out.json")
        self.assertIn('"verdict">&lt;script&gt;$x^{$&amp;: ', page)
        self.assertNotIn("<script", page)
        held = [
            base64.b64decode(source.split(",")[1]) for source in re.findall('src="(.*?)"', page)
        ]
        drawn = [path.read_bytes() for path in sorted(self.folder.glob("report/*.png"))]
        self.assertEqual((len(held), held), (2, drawn))
        self.assertIn("coloured by instance", page)

    def test_a_missing_module_is_named(self):
        for script, package in (("report", "matplotlib"), ("scale", "PyYAML")):
            done = self.call(sys.executable, "-BS", ROOT / "scripts" / script, status=1)
            self.assertIn(f"Install {package} ", done.stderr)

    def test_a_study_gives_scaling_curves_and_the_crossover(self):
        self.case(layout={"parts": {}}, workloads="triad", strategies=["separate", "fused"])
        flags = ["--binary", PARTITA, "--threads=1,2", "--partitions=2,20"]
        self.script("scale", "case.yaml", "-o", "study", *flags)
        page = self.page("study", "--format=svg")
        drawn = "".join(path.read_text() for path in self.folder.glob("report/*.svg"))
        for text in ("ideal", "speed-up over separate"):
            self.assertIn(f"<!-- {text} -->", drawn)
        self.assertIn("METG", page)

    def test_advice_gives_a_heat_map_and_no_plot_comes_twice(self):
        case = self.case(
            layout={"grid": {"domain": [32, 32]}}, workloads="triad", strategies="fused"
        )
        self.results(case)
        self.call(PARTITA, "advise", case, "--blocks=8,16", "--json=advice.json")
        page = self.page("advice.json", "out.json", "out.json", "--format=svg")
        names = sorted(path.name[3:13] for path in self.folder.glob("report/*.svg"))
        self.assertEqual(names, ["boxes-colo", "triad-time", "triad-with"])
        for text in ("With the library, ", "<th>GB/s</th>", "indexing: flat"):
            self.assertIn(text, page)
