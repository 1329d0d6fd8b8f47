"""Measured values from a CSV file, to draw beside a curve."""

import csv
import datetime
import io
from pathlib import Path

import numpy as np

from poet_tools.errors import PoetError
from poet_tools.files import Floats, read_text
from poet_tools.site import parse_date

_SECONDS = {"time": 1.0, "days": 86400.0, "years": 365.25 * 86400}


def read_measured(path: Path, start: datetime.datetime | None) -> dict[str, tuple[Floats, Floats]]:
    """Each column's times, in s, and values. The first is `date`, `time`, `days` or `years`."""
    text = read_text(path)
    separator = max(",;\t", key=text.partition("\n")[0].count)
    lines = csv.reader(io.StringIO(text, newline=""), delimiter=separator)
    clock, *names = (name.strip() for name in next(lines, None) or [""])
    if (clock := clock.lower()) not in ("date", *_SECONDS):
        raise PoetError(f"{path}: The first column must be date, time (in s), days or years.")
    if clock == "date" and start is None:
        raise PoetError(f"{path} has dates, but the run has none. Give its first with --start.")

    def number(cell: str) -> float:
        return float(cell if separator == "," else cell.replace(",", "."))

    points: dict[str, list[tuple[float, float]]] = {name: [] for name in names}
    for cells in lines:
        if not "".join(cells).strip():
            continue
        try:
            if len(cells) > 1 + len(names):
                raise PoetError(f"{len(cells)} values, {1 + len(names)} columns")
            if clock == "date" and start:
                time = (parse_date(cells[0]) - start).total_seconds()
            else:
                time = number(cells[0]) * _SECONDS[clock]
            for name, cell in zip(names, cells[1:], strict=False):
                if cell.strip():
                    points[name].append((time, number(cell)))
        except (ValueError, PoetError) as error:
            raise PoetError(f"{path}:{lines.line_num}: {str(error).rstrip('.')}.") from error
    return {
        name: (np.array([t for t, _ in own]), np.array([v for _, v in own]))
        for name, own in points.items()
    }
