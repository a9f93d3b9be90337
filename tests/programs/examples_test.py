import os
import re
import shutil
from pathlib import Path

from support import PARTITA, ROOT, InFolder, mpirun


class Examples(InFolder):
    def test_a_workload_of_one_file_runs_under_every_strategy(self):
        layouts = [{"grid": {"domain": domain, "box": 4}} for domain in ([9], [9, 7], [9, 7, 6])]
        for layout, launcher in zip(layouts, ([], [], mpirun(2) if os.environ["MPIEXEC"] else [])):
            case = self.case(layout=layout, workloads="laplacian")
            results = self.results(case, *launcher, program=os.environ["OWN_WORKLOAD"])["results"]
            self.assertTrue(all(result["verified"] for result in results))
            self.assertLessEqual(
                {
                    "separate",
                    "instances",
                    "graph",
                    "fused",
                    "padded",
                    "team-per-box",
                    "team-per-row",
                },
                {result["strategy"] for result in results},
            )

    def test_a_hosts_loops_call_no_kernel(self):
        """A kernel that is left out of line is five times as slow."""
        folder = Path(PARTITA).parent
        if "CMAKE_BUILD_TYPE:STRING=Release" not in (folder / "CMakeCache.txt").read_text("utf-8"):
            self.skipTest("only an optimised build inlines")
        if os.environ["BACKEND"] in ("cuda", "hip"):
            self.skipTest("a GPU has no such loops")
        for program in ("partita-gather-benchmark", "euler"):
            code = self.call("objdump", "--disassemble", "--demangle", folder / program).stdout
            loops = [one for one in code.split("\n\n") if "::run_rows<" in one.partition("\n")[0]]
            self.assertGreater(len(loops), 0, program)
            calls = [line for loop in loops for line in loop.splitlines() if "\tcall" in line]
            self.assertEqual([call for call in calls if "@plt>" not in call], [], program)

    def test_the_archive_works_outside_the_checkout(self):
        self.call(
            os.environ["CPACK"],
            "--config",
            Path(PARTITA).parent / "CPackConfig.cmake",
            "-B",
            self.folder,
        )
        shutil.unpack_archive(next(self.folder.glob("*.tar.gz")), self.folder / "unpacked")
        prefix = next((self.folder / "unpacked").iterdir())
        case = prefix / "share/partita/inputs/amr/tiny.yaml"
        self.call(prefix / "bin/partita-scale", case, "-o", "out", "--set=strategies=fused")
        self.assertEqual(self.read("out/study.json")["rows"][0]["strategy"], "fused")

        done = self.call(prefix / "bin/partita", "profile", "--", PARTITA, "info")
        self.assertIn("partita profile: ", done.stderr)

        cmake = os.environ["CMAKE"]
        example = prefix / "share/partita/examples/partitions"
        self.call(cmake, "-GNinja", "-S", example, "-B", "deal", f"-DCMAKE_PREFIX_PATH={prefix}")
        self.call(cmake, "--build", "deal")
        boxes = self.write("boxes.txt", "".join(f"{n} {n}\n" for n in range(40)))
        self.assertEqual(self.call("deal/deal", boxes).stdout, "10 of 40 boxes\n")

    def test_kokkos_kernels_is_found_in_the_prefix_of_kokkos(self):
        packages = Path(os.environ["KOKKOS_FOLDER"]).parent
        if not (packages / "KokkosKernels").is_dir():
            self.skipTest("this Kokkos has no Kokkos Kernels beside it")
        options = [
            f"-DPARTITA_BACKEND={os.environ['BACKEND']}",
            f"-DKokkos_ROOT={packages.parents[1]}",
        ]
        done = self.call(os.environ["CMAKE"], "-GNinja", "-S", ROOT, "-B", "build", *options)
        self.assertIn(f"from {packages / 'Kokkos'}", done.stderr)
        self.assertNotIn("no Kokkos Kernels", done.stderr)

    def test_the_docs_name_only_files_that_exist(self):
        for page in [*ROOT.glob("*.md"), *ROOT.glob("docs/*.md")]:
            text = page.read_text(encoding="utf-8")
            named = [ROOT / name for name in re.findall(r"\b(?:inputs|examples)/[\w./-]*\w", text)]
            linked = [page.parent / name for name in re.findall(r"]\(([\w./-]+)[#)]", text)]
            self.assertEqual([path for path in named + linked if not path.exists()], [], page)

    def test_the_docs_link_only_to_headings_that_exist(self):
        def anchors(page):
            headings = re.findall(r"(?m)^#+ (.*)", page.read_text(encoding="utf-8"))
            return {re.sub(r"[^\w -]", "", text.lower()).replace(" ", "-") for text in headings}

        for page in [*ROOT.glob("*.md"), *ROOT.glob("docs/*.md")]:
            for name, anchor in re.findall(r"]\(([\w./-]*)#([\w-]+)\)", page.read_text("utf-8")):
                self.assertIn(anchor, anchors(page.parent / name if name else page), page)
