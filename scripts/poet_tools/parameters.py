"""Tables of parameters: a column for each name of the input, and a row for each member."""

import csv
import io
import numbers
import re
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from poet_tools.errors import PoetError
from poet_tools.files import read_text

Values = dict[str, str]
"""What to assign on the command line, by name."""

_LABELS = ("member", "real_name")  # the second is PEST++'s
_NAME = re.compile(r"[A-Za-z_][\w./:+-]*")
_NUMBER = re.compile(r"[+-]?(\d+\.?\d*|\.\d+)([eEdD][+-]?\d+)?")
_WITH_COMMA = re.compile(r"[+-]?\d*,\d+([eE][+-]?\d+)?")
_GROUPED = re.compile(r"[+-]?[1-9]\d{0,2}([.,'\u2019\xa0\u202f]\d{3})+([.,]\d+)?")
_ACCOUNTED = re.compile(r"\([\d.,]+\)|[+-]?[\d.,]+ ?[-%]")
_GAP = re.compile(r"|-|[+-]?(n/?a|nan|inf|null|none)|#.*", re.IGNORECASE)


@dataclass(frozen=True)
class Row:
    """One member."""

    label: str | int
    values: Values


def number_in(text: str) -> float | None:
    """The number, if that is all of the text."""
    return float(re.sub("[dD]", "e", text)) if _NUMBER.fullmatch(text) else None


def as_text(value: object) -> str:
    """For the command line, with all digits, and the same for each spelling of a number."""
    if isinstance(value, str):
        number = None if value.isdigit() else number_in(value)  # 007 may be part of a name
        return value if number is None else as_text(number)
    if isinstance(value, bool):
        return str(value).lower()
    if isinstance(value, numbers.Real):
        number = float(value)
        if number - number != 0:
            raise PoetError(f"A parameter cannot be {number}.")
        return str(int(number)) if number.is_integer() and abs(number) < 1e15 else repr(number)
    if hasattr(value, "tolist"):
        return as_text(value.tolist())
    if isinstance(value, Iterable):
        return " ".join(map(as_text, value))
    return str(value)


def as_values(given: Mapping[str, object]) -> Values:
    """The same for each value."""
    for name in given:
        if not _NAME.fullmatch(name):
            raise PoetError(f"'{name}' cannot be the name of a variable or a parameter.")
    return {name: as_text(value) for name, value in given.items()}


def rows_of(columns: Mapping[str, Iterable[Any]]) -> list[Row]:
    """From a dictionary of columns, or a data frame."""
    lists = {name: list(column) for name, column in columns.items()}
    lengths = {len(column) for column in lists.values()}
    if len(lengths) != 1 or 0 in lengths:
        raise PoetError("The table needs columns of one length, with at least one row.")
    labels = lists.pop("member", range(1, lengths.pop() + 1))
    if len(set(labels)) < len(labels):
        raise PoetError("Two members have the same name.")
    return [
        Row(label, as_values({name: column[i] for name, column in lists.items()}))
        for i, label in enumerate(labels)
    ]


def _lines(text: str, separator: str) -> dict[int, list[str]]:
    """Those that hold something, by their number, without empty cells at their end."""
    reader = csv.reader(io.StringIO(text, newline=""), delimiter=separator, skipinitialspace=True)
    lines = {}
    for cells in reader:
        cells = [cell.strip().replace("\u2212", "-") for cell in cells]
        while cells and not cells[-1]:
            cells.pop()
        if cells and not re.match(r"#(?![A-Z/0]+[!?]?$)|sep=", cells[0]):
            lines[reader.line_num] = cells
    return lines


def _split(path: Path) -> tuple[str, int, dict[int, list[str]]]:
    """The separator, the number of the line of names, and the lines from there on."""
    text, found = read_text(path), []
    for separator in ",;\t":
        try:
            lines = _lines(text, separator)
        except csv.Error as error:
            raise PoetError(f"{path} is not a CSV file: {error}.") from error
        for number, cells in lines.items():
            # A title above the names is no list of names, or a shorter one
            if all(_NAME.fullmatch(cell) for cell in cells if cell):
                rest = {n: line for n, line in lines.items() if n >= number}
                found.append(((sum(map(bool, cells)), -number), (separator, number, rest)))
            elif any(number_in(cell) is not None for cell in cells):
                break
    if not found:
        raise PoetError(
            f"{path} has no line of names above its values. Each must be a variable of the input, "
            "such as rate, or a parameter's path, with no blank or unit."
        )
    return max(found, key=lambda one: one[0])[1]


def _plain_numbers(cells: dict[tuple[int, str], str], separator: str, path: Path) -> None:
    """Turns decimal commas into points. Refuses what can be read in two ways."""
    clear = [cell for cell in cells.values() if not _GROUPED.fullmatch(cell)]
    commas = any(_WITH_COMMA.fullmatch(cell) for cell in clear)
    points = any("." in cell and _NUMBER.fullmatch(cell) for cell in clear)
    for (line, name), cell in cells.items():
        if _ACCOUNTED.fullmatch(cell):
            raise PoetError(f"{path}:{line}: {name} is '{cell}'. Write a plain number, as -0.25.")
        if _WITH_COMMA.fullmatch(cell) and (cell in clear or (commas and not points)):
            cells[line, name] = cell.replace(",", ".")
        elif _GROUPED.fullmatch(cell) and (
            not _NUMBER.fullmatch(cell) or commas or (separator == ";" and not points)
        ):
            raise PoetError(
                f"{path}:{line}: {name} is '{cell}', which may have a separator of thousands. "
                "Write it without one, or with an exponent."
            )


def read_rows(path: Path) -> list[Row]:
    """From a CSV file. A column `member`, or a first one with no name, names the members."""
    separator, first, lines = _split(path)
    names = lines.pop(first)
    if not lines:
        raise PoetError(f"{path} has no row below its names.")
    names = ["member" if name.lower() in _LABELS else name for name in names]
    if not names[0] and any(cells[0] for cells in lines.values()):
        names[0] = "member"
    for name in filter(None, names):
        if names.count(name) > 1:
            raise PoetError(f"{path}:{first}: There are two columns '{name}'.")

    cells: dict[tuple[int, str], str] = {}
    labels: dict[str, int] = {}
    for number, line in lines.items():
        line += [""] * (len(names) - len(line))
        for place, cell in enumerate(line):
            name = names[place] if place < len(names) else ""
            if cell and not name:
                hint = " Write numbers with a decimal point." if separator == "," else ""
                raise PoetError(f"{path}:{number}: '{cell}' is in a column with no name.{hint}")
            if name and _GAP.fullmatch(cell) and (name != "member" or not cell):
                raise PoetError(f"{path}:{number}: {name} has no value.")
            if name == "member" and labels.setdefault(cell, number) != number:
                raise PoetError(f"{path}:{number}: Line {labels[cell]} is member '{cell}' too.")
            if name not in ("", "member"):
                cells[number, name] = cell
    _plain_numbers(cells, separator, path)

    columns: dict[str, list[Any]] = {}
    for (_, name), cell in cells.items():
        columns.setdefault(name, []).append(cell)
    if labels:
        counted = all(label.isdecimal() and str(int(label)) == label for label in labels)
        columns["member"] = [int(label) if counted else label for label in labels]
    return rows_of(columns)
