"""A study: a case, and the axes along which it is varied. It comes from a file and from flags."""

import argparse
import difflib
import math
from collections.abc import Callable
from decimal import Decimal, InvalidOperation
from pathlib import Path
from typing import Any, NamedTuple, Union

import yaml

from lib.files import InputError, read_text
from lib.partita import BACKENDS


def positive(text: str) -> float:
    try:
        value = float(Decimal(text))
    except InvalidOperation:
        value = math.nan
    if not 0 < value < math.inf:
        raise argparse.ArgumentTypeError(f"'{text}' is not a positive number")
    return value


def count(text: str) -> int:
    if not positive(text).is_integer():
        raise argparse.ArgumentTypeError(f"'{text}' is not a whole number")
    return int(Decimal(text))


def one_of(*names: str) -> Callable[[str], str]:
    def read(text: str) -> str:
        if text.lower() not in names:
            raise argparse.ArgumentTypeError(f"'{text}' is not one of {', '.join(names)}")
        return text.lower()

    return read


def unevenness(text: str) -> Union[str, float]:
    if text[:1].isalpha():
        return one_of("even", "random", "geometric")(text)
    if positive(text) < 1:
        raise argparse.ArgumentTypeError(f"'{text}' is less than 1")
    return positive(text)


class Key(NamedTuple):
    read: Callable[[str], Any]
    meaning: str
    default: Any = None


AXES = {
    "backends": Key(one_of(*BACKENDS), "builds to compare; hip is compiled in CI, but never run"),
    "instances": Key(count, "execution-space instances"),
    "unevenness": Key(unevenness, "parts: even, random, geometric; grid: longest side / shortest"),
    "partitions": Key(count, "the number of parts, for a `parts` layout"),
    "box": Key(count, "a grid's box side, the cells in a part, or any other layout's max_box"),
    "ranks": Key(count, "MPI ranks"),
    "threads": Key(count, "OpenMP threads in each rank"),
}
OPTIONS = {
    "scaling": Key(one_of("strong", "weak"), "strong, or weak: the work grows too", "strong"),
    "launcher": Key(str, "a prefix such as srun; it may name {ranks} and {threads}"),
    "ranks_per_node": Key(count, "for --slurm; by default, Slurm decides"),
    "latency": Key(positive, "for the model: seconds for a message", 2e-6),
    "bandwidth": Key(positive, "for the model: bytes a second into a rank; by default, measured"),
}


class Study(NamedTuple):
    case: Path
    settings: list[str]
    axes: dict[str, list[Any]]
    options: dict[str, Any]


def add_flags(parser: argparse.ArgumentParser) -> None:
    def list_of(key: Key) -> Callable[[str], list[Any]]:
        return lambda text: [key.read(item.strip()) for item in text.split(",")]

    for name, key in AXES.items():
        parser.add_argument(f"--{name}", type=list_of(key), metavar="A,B", help=key.meaning)
    for name, key in OPTIONS.items():
        parser.add_argument(f"--{name.replace('_', '-')}", type=key.read, help=key.meaning)


def invisible_blank_in(text: str) -> str:
    if "\N{NO-BREAK SPACE}" in text:
        return "has a no-break space (U+00A0); type a plain space in its place"
    return "has a tab, which YAML forbids there; use spaces" if "\t" in text else ""


def entries_of(path: Path) -> list[tuple[Any, Any]]:
    """A study file's keys and values, or nothing if it is a case or a layout."""
    if path.suffix.lower() not in (".yaml", ".yml"):
        return []
    text = read_text(path)
    try:
        root = yaml.compose(text)
    except yaml.YAMLError as error:
        mark = getattr(error, "problem_mark", None)
        line = mark.line if mark else 0
        cause = invisible_blank_in("".join(text.splitlines()[line : line + 1]))
        cause = cause or f"not valid YAML: {getattr(error, 'problem', error)}"
        raise InputError(f"{path}:{line + 1}: {cause}") from error
    entries = list(root.value) if isinstance(root, yaml.MappingNode) else []
    return [] if any(str(key.value).lower() == "layout" for key, _ in entries) else entries


def read_file(path: Path) -> dict[str, Any]:
    keys = {"case": Key(path.parent.joinpath, ""), "set": Key(str, ""), **AXES, **OPTIONS}
    given: dict[str, Any] = {}
    for key, node in entries_of(path):
        name, where = str(key.value).lower(), f"{path}:{key.start_mark.line + 1}"
        if cause := invisible_blank_in(name):
            raise InputError(f"{where}: {cause}")
        if name not in keys:
            nearest = difflib.get_close_matches(name, keys, 1) or list(keys)
            raise InputError(f"{where}: unknown key '{name}'; did you mean {', '.join(nearest)}?")
        if name in given:
            raise InputError(f"{where}: key '{name}' is repeated")
        is_list = name in AXES or name == "set"
        items = node.value if is_list and isinstance(node, yaml.SequenceNode) else [node]
        if not items or not all(isinstance(item, yaml.ScalarNode) for item in items):
            raise InputError(
                f"{where}: {name} must be {'a list of values' if is_list else 'a value'}"
            )
        try:
            values = [keys[name].read(item.value) for item in items]
        except argparse.ArgumentTypeError as error:
            raise InputError(
                f"{where}: {name}: {invisible_blank_in(str(error)) or error}"
            ) from error
        given[name] = values if is_list else values[0]
    if given and "case" not in given:
        raise InputError(f"{path}:1: needs 'case' if it is a study, or 'layout' if it is a case")
    return given


def read_study(flags: argparse.Namespace) -> Study:
    """Flags take the place of what the file says."""
    given = read_file(flags.input)
    given |= {name: vars(flags)[name] for name in [*AXES, *OPTIONS] if vars(flags)[name]}
    if "box" in given and "partitions" in given:
        raise InputError(f"{flags.input}: box and partitions both set the size; give one")
    return Study(
        given.get("case", flags.input).absolute(),
        given.get("set", []) + flags.set,
        {name: list(dict.fromkeys(given[name])) for name in AXES if name in given},
        {name: given.get(name, key.default) for name, key in OPTIONS.items()},
    )
