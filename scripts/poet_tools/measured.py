"""Measured values from a CSV file, to draw beside a curve."""

import csv
import datetime
import io
from collections.abc import Collection
from pathlib import Path

import numpy as np

from poet_tools.errors import PoetError
from poet_tools.files import Floats, read_text
from poet_tools.site import parse_date

_SECONDS = {"time": 1.0, "days": 86400.0, "years": 365.25 * 86400}
_GAPS = ("", "-", "na", "n/a", "nan")


def read_measured(
    path: Path, curves: Collection[str], start: datetime.datetime | None
) -> dict[str, tuple[Floats, Floats]]:
    """The times, in s, and the values of each column that bears a curve's name."""
    text = read_text(path)
    separator = max(",;\t", key=text.partition("\n")[0].count)
    lines = csv.reader(io.StringIO(text, newline=""), delimiter=separator)
    names = [name.strip() for name in next(lines, [])]
    clock = next((name for name in names if name.lower() in ("date", *_SECONDS)), None)
    if clock is None:
        raise PoetError(f"{path}: The first line must name a column date, time, days or years.")
    if clock.lower() == "date" and start is None:
        raise PoetError(f"{path} has dates, but the run has none. Give its first with --start.")
    points: dict[str, list[tuple[float, float]]] = {name: [] for name in names if name in curves}
    if not points:
        raise PoetError(f"{path} has a column for none of the curves: {', '.join(curves)}.")

    def number(cell: str) -> float:
        return float(cell if separator == "," else cell.replace(",", "."))

    def time(cell: str) -> float:
        if clock.lower() == "date" and start:
            return (parse_date(cell) - start).total_seconds()
        return number(cell) * _SECONDS[clock.lower()]

    for cells in lines:
        row = dict(zip(names, cells, strict=False))
        try:
            if "".join(cells[len(names) :]).strip():
                raise PoetError(f"{len(cells)} values, {len(names)} columns")
            for name, own in points.items():
                if row.get(name, "").strip().lower() not in _GAPS:
                    own.append((time(row.get(clock, "")), number(row[name])))
        except (ValueError, PoetError) as error:
            raise PoetError(f"{path}:{lines.line_num}: {str(error).rstrip('.')}.") from error
    return {
        name: (np.array([t for t, _ in own]), np.array([v for _, v in own]))
        for name, own in points.items()
    }
