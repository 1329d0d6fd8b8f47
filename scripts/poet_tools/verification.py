"""Set a run's fronts and peaks beside those of a reference."""

from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

import numpy as np

from poet_tools.errors import PoetError
from poet_tools.files import Floats


class Feature(NamedTuple):
    """One figure, of a run and of its reference."""

    name: str
    value: float
    reference: float
    limit: float = 0.05
    """Of the difference, relative to the reference."""


def fronts(x: Floats, values: Floats, level: float) -> list[float]:
    """Where a curve passes a level, between its points."""
    above = values > level
    return [
        float(x[i] + (x[i + 1] - x[i]) * (level - values[i]) / (values[i + 1] - values[i]))
        for i in np.flatnonzero(above[:-1] != above[1:])
    ]


def worst_point(name: str, values: Floats, reference: Floats, limit: float) -> Feature:
    """The largest difference between two curves, set on top of the reference's largest value."""
    height = float(abs(reference).max())
    return Feature(f"{name}, worst cell", height + abs(values - reference).max(), height, limit)


def last_profiles(text: str, transport: str, cells: range, totals: str) -> dict[str, Floats]:
    """The totals, `pH` and `temp(C)` in some cells, after the last shift of a PHREEQC column."""
    punch = f"SELECTED_OUTPUT; -reset false; -solution; -pH; -temperature; -totals {totals}\n"
    table = run_phreeqc(text + punch + transport)
    rows = [np.flatnonzero(table["soln"] == cell)[-1] for cell in cells]
    return {name: values[rows] for name, values in table.items()}


def judge(features: Sequence[Feature]) -> int:
    """Print a table. Returns an exit status: 1 if any difference is beyond its limit."""
    print(f"{'':48}{'POET':>12}{'reference':>12}{'difference':>12}")
    status = 0
    for name, value, reference, limit in features:
        difference = value / reference - 1
        verdict = "" if abs(difference) <= limit else f"  beyond {limit:.2%}"
        print(f"{name:48}{value:12.5g}{reference:12.5g}{difference:12.2%}{verdict}")
        status |= bool(verdict)
    return status


def run_phreeqc(text: str, database: str = "phreeqc.dat") -> dict[str, Floats]:
    """The SELECTED_OUTPUT of PHREEQC itself, which needs the package `phreeqc`."""
    import phreeqc

    program = phreeqc.Phreeqc()
    load = program.LoadDatabase if Path(database).is_file() else program.LoadBuiltInDatabase
    if load(database) or program.RunString(text):
        raise PoetError(f"PHREEQC failed: {program.GetErrorString()}")
    return {
        name.partition("(mol")[0]: np.array(values, dtype=np.float64)
        for name, values in program.GetSelectedOutput().items()
    }
