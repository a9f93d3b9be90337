"""Reads and writes the files that the scripts share, and turns their errors into messages."""

import json
import os
import sys
from collections.abc import Callable
from pathlib import Path
from typing import Any, NoReturn

FORMAT = 1

Report = dict[str, Any]


class InputError(Exception):
    """Bad input. The message names the file, the line where there is one, and the cause."""


def read_text(path: Path) -> str:
    try:
        return path.read_text(encoding="utf-8-sig")
    except UnicodeDecodeError as error:
        raise InputError(f"{path}: is not UTF-8 text") from error


def read_results(path: Path, *kinds: str) -> Report:
    """A JSON file of Partita's that has one of the keys in `kinds`."""
    try:
        parsed = json.loads(read_text(path))
    except json.JSONDecodeError as error:
        raise InputError(f"{path}:{error.lineno}: not valid JSON: {error.msg}") from error
    if not isinstance(parsed, dict) or "format" not in parsed or parsed.keys().isdisjoint(kinds):
        raise InputError(f"{path}: is not what `partita run --json` writes")
    if parsed["format"] != FORMAT:
        raise InputError(f"{path}: has format {parsed['format']}; this version reads {FORMAT}")
    return parsed


def replace(path: Path, text: str) -> None:
    """Writes the file whole or not at all."""
    draft = path.with_name(f".{path.name}.{os.getpid()}")
    draft.write_bytes(text.encode())
    draft.replace(path)


def exit_with(main: Callable[[], int]) -> NoReturn:
    """Runs a script, with the exit statuses of partita itself."""
    name = Path(sys.argv[0]).name
    try:
        sys.exit(main())
    except InputError as error:
        print(f"{name}: {error}", file=sys.stderr)
    except OSError as error:
        print(f"{name}: {error.filename}: {error.strerror}", file=sys.stderr)
    except KeyboardInterrupt:
        sys.exit(130)
    sys.exit(2)
