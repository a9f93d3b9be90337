"""Reads and writes the files that the scripts share, and turns their errors into messages."""

import json
import os
import sys
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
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
        text = read_text(path)
        if not text.strip():
            raise InputError(f"{path}: is empty")
        parsed = json.loads(text)
    except json.JSONDecodeError as error:
        raise InputError(f"{path}:{error.lineno}: not valid JSON: {error.msg}") from error
    except (RecursionError, ValueError) as error:
        raise InputError(f"{path}: is not what `partita run --json` writes") from error
    if not isinstance(parsed, dict) or "format" not in parsed or parsed.keys().isdisjoint(kinds):
        raise InputError(f"{path}: is not what `partita run --json` writes")
    if parsed["format"] != FORMAT:
        raise InputError(f"{path}: has format {parsed['format']}; this version reads {FORMAT}")
    return parsed


@contextmanager
def reading(*paths: Path) -> Iterator[None]:
    """For code that walks through what these files held, and trusts it to be Partita's."""
    try:
        yield
    except (ArithmeticError, AttributeError, LookupError, TypeError, ValueError) as error:
        cause = f"it lacks {error}" if isinstance(error, KeyError) else str(error)
        names = " or ".join(map(str, paths))
        raise InputError(f"{names}: is damaged, or is not what Partita writes: {cause}") from error


def refuse_overwriting(
    outputs: Iterable[Path], inputs: Iterable[Path], written_by_others: Iterable[Path] = ()
) -> None:
    taken = dict.fromkeys(written_by_others, "also another output") | dict.fromkeys(
        inputs, "an input"
    )
    for output in outputs:
        for other, role in taken.items():
            linked = output.exists() and other.exists() and output.samefile(other)
            if linked or output.resolve() == other.resolve():
                raise InputError(f"{output}: is {role}, {other}, and would be overwritten")
        taken[output] = "also another output"


def replace(path: Path, text: str) -> None:
    """Writes a file whole or not at all, and adds to a stream such as /dev/stdout."""
    if str(path.parent) in ("/dev", "/dev/fd", "/proc/self/fd") or path.is_fifo():
        with path.open("ab") as stream:
            stream.write(text.encode())
        return
    target = path.resolve()
    draft = target.with_name(f".{target.name}.{os.getpid()}")
    try:
        draft.write_bytes(text.encode())
        draft.replace(target)
    except OSError as error:
        raise InputError(f"{path}: cannot be written: {error.strerror}") from error
    finally:
        draft.unlink(missing_ok=True)


def exit_with(main: Callable[[], int]) -> NoReturn:
    """Runs a script, with the exit statuses of partita itself."""
    name = Path(sys.argv[0]).name
    try:
        status = main()
        sys.stdout.flush()
        sys.exit(status)
    except InputError as error:
        print(f"{name}: {error}", file=sys.stderr)
    except OSError as error:
        print(f"{name}: {error.filename or 'standard output'}: {error.strerror}", file=sys.stderr)
    except KeyboardInterrupt:
        sys.exit(130)
    sys.exit(2)
