"""Runs the built programs and the scripts from outside. CTest names them in the environment."""

import json
import os
import subprocess
import sys
import tempfile
import unittest
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
PARTITA = os.environ["PARTITA"]
BRIEFLY = {"samples": 2, "steps": 1, "phases": False, "levels": False}

sys.path.insert(0, str(ROOT / "scripts"))
# A script that is called by its name gets this Python too.
os.environ["PATH"] = os.pathsep.join([str(Path(sys.executable).parent), os.environ["PATH"]])

# Open MPI or MPICH, on shared memory and loopback only, with more ranks than there are cores.
os.environ.update(
    HYDRA_IFACE="lo",
    UCX_TLS="self,sm",
    OMPI_ALLOW_RUN_AS_ROOT="1",
    OMPI_ALLOW_RUN_AS_ROOT_CONFIRM="1",
    OMPI_MCA_btl="self,vader",
    OMPI_MCA_btl_vader_single_copy_mechanism="none",
    OMPI_MCA_hwloc_base_binding_policy="none",
    OMPI_MCA_mpi_yield_when_idle="1",
    OMPI_MCA_oob_tcp_if_include="lo",
    OMPI_MCA_pml="ob1",
    OMPI_MCA_rmaps_base_oversubscribe="1",
    PRTE_MCA_hwloc_default_binding_policy="none",
    PRTE_MCA_if_include="lo",
    PRTE_MCA_rmaps_default_mapping_policy=":oversubscribe",
)


def mpirun(ranks, threads=1):
    launcher = [os.environ["MPIEXEC"], "-n", ranks]
    return [
        *launcher,
        "env",
        f"OMP_NUM_THREADS={threads}",
        "OMP_PROC_BIND=false",
        "OMP_WAIT_POLICY=passive",
    ]


class InFolder(unittest.TestCase):
    def setUp(self):
        folder = tempfile.TemporaryDirectory(prefix="partita tést ")
        self.addCleanup(folder.cleanup)
        self.folder = Path(folder.name)

    def call(self, *words, status=0):
        done = subprocess.run(
            list(map(str, words)),
            cwd=self.folder,
            capture_output=True,
            text=True,
            errors="replace",
            timeout=300,
            check=False,
        )
        self.assertEqual(done.returncode, status, done.stdout + done.stderr)
        return done

    def script(self, name, *arguments, status=0):
        return self.call(sys.executable, "-B", ROOT / "scripts" / name, *arguments, status=status)

    def write(self, name, contents):
        text = contents if isinstance(contents, str) else json.dumps(contents)
        (self.folder / name).write_text(text, encoding="utf-8")
        return name

    def read(self, name):
        return json.loads((self.folder / name).read_text(encoding="utf-8"))

    def case(self, **keys):
        return self.write("case.yaml", {"measure": BRIEFLY, **keys})

    def results(self, case, *prefix, program=PARTITA):
        self.call(*prefix, program, "run", case, "--json", "out.json")
        return self.read("out.json")
