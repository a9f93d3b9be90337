"""Says which Python module a script lacks, before an import fails less clearly."""

import importlib.util
import sys
from pathlib import Path


def require(module: str, package: str) -> None:
    if importlib.util.find_spec(module) is None:
        sys.exit(
            f"{Path(sys.argv[0]).name}: {sys.executable} has no module '{module}'. "
            f"Install {package} with pip or conda, or on Debian install python3-{module} "
            "and run this script with /usr/bin/python3."
        )
