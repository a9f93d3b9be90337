"""Builds other projects against the library, as its users do."""

import math
import os
import re
import shlex
import signal
from pathlib import Path

from support import PARTITA, ROOT, InFolder, mpirun

CMAKE = os.environ["CMAKE"]
WITHOUT_OUR_PACKAGES = [
    f"-DCMAKE_DISABLE_FIND_PACKAGE_{name}=ON"
    for name in ("CLI11", "fmt", "nlohmann_json", "yaml-cpp")
]


def code_in(page, language, containing):
    text = (ROOT / page).read_text(encoding="utf-8")
    blocks = re.findall(rf"```{language}\n(.*?)```", text, re.DOTALL)
    return next(block for block in blocks if containing in block)


def coldest_cell(slabs=200, side=15, steps=100, rate=0.125):
    """The heat example's answer. Across the bar it is a sine, so a line along it is enough."""
    widths = [2 + b * b % 29 for b in range(slabs)]
    line = [-float(width % 2) for width in widths for _ in range(width)]
    across = 4 * math.cos(math.pi / (side + 1))
    for _ in range(steps):
        padded = [0.0, *line, 0.0]
        line = [u + rate * (a + b + (across - 6) * u) for a, u, b in zip(padded, line, padded[2:])]
    return min(line)


class Library(InFolder):
    def configure(self, source, *options):
        self.call(
            *(CMAKE, "-GNinja", "-S", source, "-B", "build", "-DCMAKE_BUILD_TYPE=Release"),
            *("-DCMAKE_EXPORT_COMPILE_COMMANDS=ON", *WITHOUT_OUR_PACKAGES, *options),
        )

    def configure_with_installation(self, source):
        self.call(CMAKE, "--install", Path(PARTITA).parent, "--prefix", "first place")
        prefix = (self.folder / "first place").rename(self.folder / "moved")
        our_mpi = f"-DMPI_CXX_COMPILER={os.environ['MPICXX']}"  # where there are several
        self.configure(source, f"-DCMAKE_PREFIX_PATH={prefix}", our_mpi)

    def expect_no_flags_of_ours(self):
        for entry in self.read("build/compile_commands.json"):
            self.assertNotRegex(entry["command"], r"-march=native|-mcpu=native|-Wall|-Werror")

    def test_the_heat_example_builds_against_an_installation(self):
        self.configure_with_installation(self.folder / "moved/share/partita/examples/heat")
        self.call(CMAKE, "--build", "build")
        self.expect_no_flags_of_ours()
        for launcher in [mpirun(1), mpirun(3)] if os.environ["MPIEXEC"] else [[]]:
            (line,) = self.call(*launcher, "build/heat").stdout.splitlines()
            self.assertAlmostEqual(float(line.split()[-1]), coldest_cell(), 11)

    def test_the_amr_example_conserves_and_is_the_same_on_any_ranks(self):
        self.configure_with_installation(self.folder / "moved/share/partita/examples/amr")
        self.call(CMAKE, "--build", "build")
        for arguments, cells in (((2, 2, 150), 256**2), ((3, 1, 4), 128**3)):
            files = set()
            for launcher in [mpirun(1), mpirun(3)] if os.environ["MPIEXEC"] else [[]]:
                (line,) = self.call(*launcher, "build/amr", *arguments).stdout.splitlines()
                blocks, *drifts = re.findall(r"-?\d[\d.e+-]*", line)
                self.assertGreater(int(blocks), 4 ** arguments[0])
                self.assertEqual([abs(float(drift)) < 1e-14 for drift in drifts], [True, True])
                files.add((self.folder / "blast.vtk").read_text(encoding="utf-8"))
            (text,) = files
            self.assertEqual(len(text.splitlines()), 2 * cells + 12)

    def test_the_programs_in_the_docs_build_and_run(self):
        self.write("own.cpp", code_in("docs/own-kernel.md", "cpp", "int main"))
        parts = ("void step_before", "void step_fused", "void step_chained", "int main")
        self.write("tutorial.cpp", "".join(code_in("docs/tutorial.md", "cpp", p) for p in parts))
        examples = ("diffusion", "task_graph", "tuned_kernel")
        for name in examples:
            (self.folder / f"{name}.cpp").symlink_to(ROOT / "examples" / f"{name}.cpp")
        project = code_in("README.md", "cmake", "find_package")
        for name in ("own", "tutorial", *examples):
            project += f"add_executable({name} {name}.cpp)\n"
            project += f"target_link_libraries({name} Partita::launch)\n"
        self.write("CMakeLists.txt", project)
        self.write("app.cpp", code_in("README.md", "cpp", "int main"))
        self.configure_with_installation(".")
        self.call(CMAKE, "--build", "build")
        for page in (self.folder / "moved/share/partita").glob("docs/*.md"):
            for name in re.findall(r"]\(([\w./-]+)[#)]", page.read_text(encoding="utf-8")):
                self.assertTrue((page.parent / name).exists(), f"{page.name} links to {name}")
        self.assertEqual(self.call("build/app").stdout.splitlines()[-1], "least: 0.5")
        self.assertRegex(self.call("build/own").stdout, r"(?ms)^pressure: .*^  team-per-row ")
        self.assertRegex(self.call("build/tutorial").stdout, r"(?m)^same\nheat: ")
        chained = self.call("build/diffusion").stdout
        self.assertRegex(chained, r"(?ms)^diffuse: .*slab=.*^  unchained ")
        self.assertIn("after three steps, cell 0 holds 57\n", self.call("build/task_graph").stdout)
        self.assertIn("sum: 4000\n", self.call("build/tuned_kernel").stdout)

    def test_the_tutorials_commands_run(self):
        outputs = {}
        (self.folder / "inputs").symlink_to(ROOT / "inputs")
        for verb in ("inspect", "run", "advise"):
            words = shlex.split(code_in("docs/tutorial.md", "sh", f"partita {verb} "))
            outputs[verb] = self.call(PARTITA, *words[1:]).stdout
        self.assertIn("120 boxes", outputs["inspect"])
        self.assertIn("C: AthenaK's", outputs["run"])
        self.assertIn("With your code's launches, ", outputs["advise"])

    def test_it_works_as_a_subdirectory_and_misuse_does_not_compile(self):
        atomic = "Kokkos::View<int*, Kokkos::MemoryTraits<Kokkos::Atomic>>"
        sums_ints = "KOKKOS_LAMBDA(int, int, int, int, int&) {}"
        sums_tiles = "KOKKOS_LAMBDA(partita::Tile, int, int, int, double&) {}"
        outside_its_chain = "KOKKOS_LAMBDA(int b, int i, int j, int k) { w[b](i, j, k) = 1; }"
        misuses = {
            'parallel_for("", plan, KOKKOS_LAMBDA(int, int, int) {})': "takes (int b, int i,",
            f'parallel_reduce("", plan, {sums_ints}, sum)': "is the type of its result",
            f"pack(exec, std::vector<{atomic}>())": "without the Atomic trait",
            "pack(exec, std::vector<Kokkos::View<int******>>())": "rank 1 to 5",
            "pack(exec, std::vector<Kokkos::Experimental::OffsetView<int*>>())": "an OffsetView",
            "Halo(exec, plan.boxes(), {}).fill(partita::Pack<Kokkos::View<double***>>())": (
                "cannot tell the order"
            ),
            'parallel_reduce("", plan, JoinsItself{}, sum)': "move them into a reducer",
            'parallel_for("", plan, partita::chain(KOKKOS_LAMBDA(int, int, int, int) {}))': (
                "a chain's last kernel takes"
            ),
            f'parallel_for("", plan, partita::chain(partita::compute(w, {sums_tiles}), Last()))': (
                "it cannot reduce"
            ),
            "Halo(exec, plan.boxes(), {}).fill(std::vector<Kokkos::View<int*>>())": "as a pack",
            f'parallel_reduce("", plan, {sums_ints}, sum, sum)': "takes a value for each",
            "chain(Last(), Last())": "and then one last kernel",
            f'parallel_for("", plan, {outside_its_chain})': "has values only in its chain",
        }
        calls = "".join(f"partita::{call};\n" for call in misuses)
        self.write(
            "misuse.cpp",
            "#include <Kokkos_OffsetView.hpp>\n#include <partita/partita.hpp>\n"
            "struct JoinsItself { void join(double&, const double&) const;\n"
            "  KOKKOS_FUNCTION void operator()(int, int, int, int, double&) const {} };\n"
            "struct Last { void operator()(partita::Tile, int, int, int) const {} };\n"
            "void write(partita::Pack<Kokkos::View<int*>> u, partita::Tile b) { u[b](0) = 1; }\n"
            "void slice(partita::Pack<Kokkos::View<int*>> u) { Kokkos::subview(u[0], 1); }\n"
            "void misuse(Kokkos::DefaultExecutionSpace exec, partita::Plan plan, double sum) {\n"
            "partita::Temporary<double> w(1, partita::Over::cells());\n"
            f"{calls}}}\n",
        )
        self.write(
            "CMakeLists.txt",
            f"""cmake_minimum_required(VERSION 3.22)
            project(Parent CXX)
            set(CMAKE_CXX_EXTENSIONS OFF)
            find_package(Kokkos REQUIRED)
            add_subdirectory([[{ROOT}]] partita)
            add_executable(heat [[{ROOT}/examples/heat/heat.cpp]])
            add_executable(out_of_reach [[{ROOT}/tests/library/out_of_reach.cpp]])
            target_compile_definitions(out_of_reach PRIVATE KOKKOS_ENABLE_DEBUG_BOUNDS_CHECK)
            target_link_libraries(out_of_reach PRIVATE Partita::launch)
            add_library(misuse OBJECT EXCLUDE_FROM_ALL misuse.cpp)
            target_compile_definitions(heat PRIVATE PARTITA_ONLY_FUSED)
            target_link_libraries(heat PRIVATE Partita::launch)
            target_link_libraries(misuse PRIVATE Partita::launch)
            """,
        )
        self.configure(
            ".", f"-DKokkos_DIR={os.environ['KOKKOS_FOLDER']}", "-DCMAKE_BUILD_TYPE=Debug"
        )
        self.call(CMAKE, "--build", "build")
        self.expect_no_flags_of_ours()
        self.assertAlmostEqual(
            float(self.call("build/heat").stdout.split()[-1]), coldest_cell(), 11
        )
        refused = self.call("build/heat", "padded", status=-signal.SIGABRT)
        self.assertIn("defines PARTITA_ONLY_FUSED", refused.stderr)
        for strategy in ("fused", "unchained", "separate"):
            self.call("build/out_of_reach", strategy, -1)
            if os.environ["BACKEND"] not in ("cuda", "hip"):
                # Kokkos 4 may crash if two threads print its backtrace at once.
                alone = ("env", "OMP_NUM_THREADS=1", "build/out_of_reach")
                aborted = self.call(*alone, strategy, 1, status=-signal.SIGABRT)
                self.assertIn("the temporary 'pressure' does not reach", aborted.stderr)
        errors = self.call(CMAKE, "--build", "build", "--target", "misuse", status=1).stdout
        for words in (*misuses.values(), "write subview(u[b].view()"):
            self.assertRegex(errors, f"static.assert.*{re.escape(words)}")
        self.assertRegex(errors, "error: .*ReadOnlyUnless_as_output")
