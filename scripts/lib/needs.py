"""Provides the Python modules that a script needs beyond the standard library."""

import importlib.util
import os
import subprocess
import sys
from pathlib import Path

SYSTEM_PYTHON = "/usr/bin/python3"


def require(module: str, debian_package: str) -> None:
    """Returns if `module` can be imported. Debian's packages belong to the system's Python, which
    need not be the first on PATH, so this may start the script again under that one."""
    if importlib.util.find_spec(module) is not None:
        return
    installer = Path(__file__).with_name("packages.sh")
    subprocess.run(
        ["bash", "-c", 'source "$0" && ensure_packages "$1"', installer, debian_package],
        check=False,
    )
    probe = ["env", SYSTEM_PYTHON, "-c", f"import {module}"]
    if subprocess.run(probe, capture_output=True, check=False).returncode != 0:
        sys.exit(f"{Path(sys.argv[0]).name}: needs the Python module '{module}'; install it")
    os.execv(SYSTEM_PYTHON, [SYSTEM_PYTHON, *sys.argv])
