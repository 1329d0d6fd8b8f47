"""Compute a gold file of test/unit/manual: closed cells, each with all that has one number.

Run as: python3 -m oracle.cells CHEMISTRY.pqi GOLD.csv [--database NAME]
"""

import argparse
import re
from pathlib import Path

import numpy as np

from oracle.column import punch_fields, punched
from oracle.module import KEYWORDS, Module

DT = 1e6  # as in ManualTest.C
LAST = 99  # higher numbers serve to prepare the cells' contents


def contents(text: str) -> list[dict[str, int]]:
    """Return for each number the keywords that the file defines or saves under it."""
    cells: dict[int, dict[str, int]] = {}
    for keyword in KEYWORDS:
        pattern = rf"\b(?:{keyword}|SAVE {keyword.lower()}) (\d+)(?:-(\d+))?"
        for first, last in re.findall(pattern, text):
            for number in range(int(first), min(int(last or first), LAST) + 1):
                cells.setdefault(number, {})[keyword] = number
    return [cells[number] for number in sorted(cells)]


def main() -> None:
    """Write each cell's reactants, or 0, and its fields after a first equilibrium and a step."""
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("chemistry", type=Path)
    parser.add_argument("gold", type=Path)
    parser.add_argument("--database", default="phreeqc.dat")
    options = parser.parse_args()

    cells = contents(options.chemistry.read_text())
    module = Module(options.database, options.chemistry, cells)
    punch_fields(module)
    module.react(None, 0, 0)
    water = module.react(None, 0, DT)
    fields = dict(zip(module.components[4:], water[4:], strict=True)) | punched(module)
    reactants = [[cell.get(keyword, 0) for keyword in KEYWORDS] for cell in cells]
    table = np.column_stack([reactants, *fields.values()])
    header = ",".join([*KEYWORDS, *fields])
    np.savetxt(options.gold, table, "%.12g", ",", header=header, comments="")


if __name__ == "__main__":
    main()
