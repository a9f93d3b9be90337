"""The profiler, under real Kokkos programs and under a script that calls it as Kokkos does."""

import os
import signal
import subprocess
import sys
from pathlib import Path

from support import PARTITA, InFolder, mpirun

BUILD = Path(PARTITA).parent

# The order and arguments of the calls are those in Kokkos' Kokkos_Profiling.cpp.
AS_KOKKOS = """
import ctypes as c, os, threading, time
tool = c.CDLL(os.environ["KOKKOS_TOOLS_LIBS"])
OPENMP, CUDA = 1 << 24, 2 << 24
Fence = c.CFUNCTYPE(None, c.c_uint32)
class Interface(c.Structure):
    _fields_ = [("fence", Fence), ("padding", c.c_void_p * 31)]
class Space(c.Structure):
    _fields_ = [("name", c.c_char * 64)]
queued, fences = [], []
def fence(device=CUDA):
    tool.kokkosp_begin_fence(b"a fence", device, None)
    fences.append(device)
    time.sleep(sum(queued))
    queued.clear()
    tool.kokkosp_end_fence(0)
def launch(label, device=OPENMP, seconds=0):
    tool.kokkosp_begin_parallel_for(label, device, None)
    queued.append(seconds)
    tool.kokkosp_end_parallel_for(0)
def allocate(label):
    tool.kokkosp_allocate_data(Space(), label, None, c.c_uint64(80))
def free(label):
    tool.kokkosp_deallocate_data(Space(), label, None, c.c_uint64(80))
tool.kokkosp_init_library(0, c.c_uint64(20240906), 0, None)
settings = (c.c_bool * 256)(True)
tool.kokkosp_request_tool_settings(1, settings)
assert not settings[0]
callback = Fence(fence)
tool.kokkosp_provide_tool_programming_interface(1, Interface(callback))
"""


def launches_of(profile):
    return {kernel["label"]: kernel["launches"] for kernel in profile["kernels"]}


class Profile(InFolder):
    def profile(self, *command, flags=(), status=0):
        words = (PARTITA, "profile", "--json=out.json", *flags, "--", *command)
        self.done = self.call(*words, status=status)
        return self.read("out.json")

    def play(self, script, **keys):
        return self.profile(sys.executable, self.write("play.py", AS_KOKKOS + script), **keys)

    def test_a_launch_for_each_box_is_found_and_the_output_passes_through(self):
        profile = self.profile(BUILD / "euler", "separate", 12, 3)
        self.assertEqual(self.done.stdout, self.call(BUILD / "euler", "separate", 12, 3).stdout)
        self.assertEqual(launches_of(profile)["step"], 3 * 5 * 64)
        runs = {tuple(run["labels"]): (run["launches"], run["repeats"]) for run in profile["runs"]}
        self.assertEqual((runs[("step",)], runs[("dt",)]), ((960, 3), (195, 3)))
        self.assertGreater(profile["launch_seconds"], 0)
        least, most = profile["predicted_range"]
        self.assertTrue(least <= profile["predicted_seconds"] <= most < profile["seconds"])
        self.assertFalse(profile["partial"])

    def test_ranks_are_joined(self):
        if not os.environ["MPIEXEC"]:
            self.skipTest("this build has no MPI")
        profile = self.profile(*mpirun(2), BUILD / "euler", "separate", 24, 2)
        self.assertEqual((profile["processes"], launches_of(profile)["step"]), (2, 2 * 2 * 5 * 8))
        done = self.call(*mpirun(2), PARTITA, "profile", "--", PARTITA, "info")
        self.assertEqual(done.stderr.count("partita profile: "), 2)
        done = self.call(*mpirun(2), PARTITA, "profile", "--json=a", "--", "true", status=2)
        self.assertIn("put the launcher after profile", done.stderr)

    def test_the_tool_can_be_named_by_hand(self):
        tool = BUILD / "libpartita_profiler.so"
        self.assertNotIn("okkos", self.call("ldd", tool).stdout)
        variables = [f"KOKKOS_TOOLS_LIBS={tool}", f"KOKKOS_PROFILE_LIBRARY={tool}"]
        done = self.call("env", *variables, BUILD / "euler", "fused", 24, 2)
        (folder,) = self.folder.glob("partita-profile-*")
        self.assertIn(f"--from '{folder.resolve()}'", done.stderr)
        self.assertRegex(self.call(PARTITA, "profile", "--from", folder).stdout, r"\n  step +2 ")
        (record,) = folder.iterdir()
        record.write_bytes(record.read_bytes()[:5000])
        done = self.call(PARTITA, "profile", "--from", folder, status=2)
        self.assertIn(f"{record.name}: is damaged", done.stderr)

    def test_alternating_labels_regions_and_allocations_in_the_loop(self):
        profile = self.play("""
for box in range(20): allocate(b"kept")
for step in range(12):
    tool.kokkosp_push_profile_region(b"step")
    allocate(b"scratch")
    for box in range(50):
        for label in (b"flux", b"flux", b"update"): launch(label)
    launch(b"dt")
    fence(OPENMP)
    free(b"scratch")
    tool.kokkosp_pop_profile_region()
tool.kokkosp_finalize_library()
""")
        (run,) = profile["runs"]
        self.assertEqual(run["labels"], ["flux", "flux", "update"])
        self.assertEqual((run["launches"], run["repeats"]), (1800, 12))
        self.assertEqual((profile["fences"], profile["regions"][0]["calls"]), (12, 12))
        in_loop = {entry["label"]: entry["in_time_loop"] for entry in profile["allocations"]}
        self.assertEqual(in_loop, {"scratch": 11, "kept": 0})
        self.assertEqual(profile["findings"][-1]["kind"], "allocations")

    def test_labels_are_grouped_and_the_exchange_and_a_chain_are_found(self):
        profile = self.play("""
def work(label, seconds, begin=tool.kokkosp_begin_parallel_for):
    begin(label, OPENMP, None)
    time.sleep(seconds)
    tool.kokkosp_end_parallel_for(0)
for tile in range(20):
    allocate(b"states")
    launch(b"generate")
    free(b"states")
for step in range(4):
    for side in (b"l", b"r"):
        for field in (b"density", b"energy"): work(b"tile_halo_%s %s" % (side, field), 0.01)
    for label in (b"flux_x1", b"flux_x2", b"update"): work(label, 0.004)
    work(b"dt", 0.004, tool.kokkosp_begin_parallel_reduce)
    tool.kokkosp_push_profile_region(b"gravity")
    for label in (b"smooth", b"residual"): work(label, 0.002)
    tool.kokkosp_pop_profile_region()
""")
        groups = {group["name"]: len(group["labels"]) for group in profile["groups"]}
        self.assertLessEqual({"tile_halo_*": 4, "flux_x*": 2, "gravity": 2}.items(), groups.items())
        findings = {finding["kind"]: finding["text"] for finding in profile["findings"]}
        self.assertEqual(sorted(findings), ["chain", "exchange"])
        self.assertIn("by the labels 'tile_halo_*'.", findings["exchange"])
        self.assertIn("'flux_x1', 'flux_x2', 'update', 'dt' follow", findings["chain"])
        self.assertEqual(profile["allocations"][0]["in_time_loop"], 0)

    def test_a_region_counts_once_within_itself_and_if_it_is_left_open(self):
        profile = self.play("""
launch(b"k")
tool.kokkosp_push_profile_region(b"open")
for depth in range(5): tool.kokkosp_push_profile_region(b"nested")
time.sleep(0.2)
for depth in range(5): tool.kokkosp_pop_profile_region()
tool.kokkosp_finalize_library()
""")
        for region in profile["regions"]:
            self.assertTrue(0.2 <= region["seconds"] <= profile["seconds"], region)
        self.assertEqual(sorted(region["calls"] for region in profile["regions"]), [1, 5])

    def test_a_program_on_the_library_is_promised_nothing_from_it(self):
        profile = self.profile(BUILD / "euler", "fused", 24, 8)
        self.assertIn("The library already launches", profile["text"])
        self.assertEqual(profile["predicted_seconds"], profile["seconds"])
        self.assertEqual(profile["findings"], [])

    def test_records_lie_in_the_working_folder_and_missing_ranks_are_told(self):
        script = 'launch(b"k")\nprint(os.path.dirname(os.environ["PARTITA_PROFILE_FOLDER"]))'
        program = self.write("play.py", AS_KOKKOS + script)
        self.profile("env", "OMPI_COMM_WORLD_SIZE=8", sys.executable, program)
        self.assertEqual(Path(self.done.stdout.strip()), self.folder.resolve())
        self.assertIn("7 of 8 ranks left no record", self.done.stderr)
        self.assertEqual(list(self.folder.glob(".partita*")), [])

    def test_a_devices_time_is_apart_from_the_hosts(self):
        script = 'for n in range(30): launch(b"k", CUDA, 0.002)\nprint(len(fences))'
        profile = self.play(script, flags=["--fence-every=10"])
        self.assertEqual((self.done.stdout, profile["fences"]), (f"{2 * (8 + 3)}\n", 0))
        self.assertGreaterEqual(profile["kernels"][0]["device_seconds"], 30 * 0.002)
        profile = self.play(script, flags=["--fence-every=0"])
        self.assertEqual((self.done.stdout, profile["kernels"][0]["device_seconds"]), ("0\n", None))
        nested = 'tool.kokkosp_begin_parallel_for(b"on the host", OPENMP, None)\n'
        self.play(nested + script)
        self.assertEqual(self.done.stdout, "0\n")

    def test_threads_and_children_lose_no_launch_and_memory_is_bounded(self):
        profile = self.play("""
def work():
    for n in range(500): launch(b"threaded")
for wave in range(10):
    threads = [threading.Thread(target=work) for _ in range(3)]
    for thread in threads: thread.start()
    for thread in threads: thread.join()
if os.fork() == 0:
    work()
    os._exit(0)
work()
os.wait()
for n in range(5000):
    tool.kokkosp_push_profile_region(b"never popped")
    launch(b"box %d" % n)
print(len(os.listdir(os.environ["PARTITA_PROFILE_FOLDER"])))
""")
        launches = launches_of(profile)
        self.assertEqual((launches["threaded"], sum(launches.values())), (16000, 21000))
        self.assertLess(len(launches), 2048)
        self.assertLess(int(self.done.stdout), 20)
        self.assertIn("too many labels", self.done.stderr)

    def test_a_killed_program_leaves_what_was_gathered_and_labels_stay_text(self):
        script = r"""
for n in range(7): launch(b'<script>"$x^{\x1b[2J\xff' + "é".encode() * 40)
os.kill(os.getpid(), 9)
"""
        profile = self.play(script, status=137)
        self.assertEqual(launches_of(profile), {'<script>"$x^{\x1b[2J\ufffd' + "é" * 40: 7})
        self.assertTrue(profile["partial"])
        self.assertNotIn("\x1b", self.done.stderr)
        self.script("report", "out.json")
        page = (self.folder / "report/index.html").read_text(encoding="utf-8")
        self.assertNotIn("<script", page)
        self.assertIn("Time in each kernel", page)

    def test_a_request_to_stop_reaches_the_program(self):
        script = self.write(
            "play.py", AS_KOKKOS + 'launch(b"k")\nprint(flush=True)\ntime.sleep(99)'
        )
        words = [PARTITA, "profile", "--json=out.json", "--", sys.executable, script]
        streams = {"stdout": subprocess.PIPE, "stderr": subprocess.DEVNULL}
        with subprocess.Popen(words, cwd=self.folder, **streams) as process:
            process.stdout.readline()
            process.send_signal(signal.SIGTERM)
            self.assertEqual(process.wait(), 143)
        self.assertEqual(launches_of(self.read("out.json")), {"k": 1})

    def test_other_commands_keep_their_status_arguments_and_cpus(self):
        profile = self.profile("sh", "-c", 'echo "$0"; exit 7', "--kokkos-threads=3", status=7)
        self.assertEqual((self.done.stdout, profile["kernels"]), ("--kokkos-threads=3\n", []))
        self.assertIn("never loaded the profiler", self.done.stderr)
        self.assertIn(
            "./absent", self.call(PARTITA, "profile", "--", "./absent", status=127).stderr
        )
        cpus = [sys.executable, "-c", "import os; print(os.sched_getaffinity(0))"]
        pinned = self.call("env", "OMP_PROC_BIND=true", PARTITA, "profile", "--", *cpus)
        self.assertEqual(pinned.stdout, self.call(*cpus).stdout)
        deck = self.write("deck.in", "precious")
        self.call(PARTITA, "profile", "--json", deck, "--", "cat", deck, status=2)
