"""Compute the gold file of test/tests/chemistry/column.i for a PHREEQC file.

Solution 0 flows in. The reactants numbered 1 fill the column's first half, those numbered 2 its
second. Run as: python3 -m oracle.column CHEMISTRY.pqi GOLD.csv [--database NAME]
"""

import argparse
import re
from pathlib import Path

import numpy as np

from oracle.module import KEYWORDS, Array, Module

CELLS, STEPS, INTERVAL, DT, COURANT = 8, 16, 4, 50000.0, 0.75
OWN_BLOCK = 99


def reactants(text: str, number: int) -> dict[str, int]:
    """Return the keywords that the file defines under a number, alone or in the range 1-2."""
    return {k: number for k in KEYWORDS if re.search(rf"^{k} ({number}|1-2)\b", text, re.M)}


def punch_fields(module: Module) -> None:
    """Have PHREEQC punch what POET writes beside the dissolved totals."""
    rm = module.rm
    terms: dict[str, list[str]] = {}
    for function, names in {
        "EQUI": rm.GetEquilibriumPhases(),
        "KIN": rm.GetKineticReactions(),
        "S_S": rm.GetSolidSolutionComponents(),
        "GAS": rm.GetGasComponents(),
        'TOT("water") * MOL': [*rm.GetExchangeSpecies(), *rm.GetSurfaceSpecies()],
    }.items():
        for name in dict.fromkeys(names):
            if name not in [f"{site}-" for site in rm.GetExchangeNames()]:
                terms.setdefault(name, []).append(f'{function}("{name}")')
    lines = [f"SELECTED_OUTPUT {OWN_BLOCK}", "-reset false", "-pH", f"USER_PUNCH {OWN_BLOCK}"]
    lines.append("-headings " + " ".join(terms))
    lines += [f"{i} PUNCH {' + '.join(parts)}" for i, parts in enumerate(terms.values(), 1)]
    module.check(rm.RunString(True, False, False, "\n".join(lines)))
    rm.SetSelectedOutputOn(True)


def punched(module: Module) -> dict[str, Array]:
    """Return the columns of every SELECTED_OUTPUT block, named without their units."""
    rm = module.rm
    columns: dict[str, Array] = {}
    for block in range(rm.GetSelectedOutputCount()):
        rm.SetNthSelectedOutput(block)
        names = [re.sub(r"\((mol/kgw|C)\)$", "", name) for name in rm.GetSelectedOutputHeadings()]
        values = np.array(rm.GetSelectedOutput()).reshape(-1, module.size)
        columns.update(zip(names, values, strict=True))
    return columns


def main() -> None:
    """Write the fields by step and cell centre."""
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("chemistry", type=Path)
    parser.add_argument("gold", type=Path)
    parser.add_argument("--database", default="phreeqc.dat")
    options = parser.parse_args()

    text = options.chemistry.read_text()
    cells = [reactants(text, 1 + 2 * cell // CELLS) for cell in range(CELLS)]
    module = Module(options.database, options.chemistry, cells)
    punch_fields(module)
    inflow = module.solution(0)
    water = module.react(None, 0, 0)
    rows = []
    for step in range(1, STEPS + 1):
        upstream = np.column_stack([inflow, water[:, :-1]])
        water = module.react(water + COURANT * (upstream - water), (step - 1) * DT, DT)
        fields = dict(zip(module.components[4:], water[4:], strict=True)) | punched(module)
        if step % INTERVAL == 0:
            place = [np.full(CELLS, step), np.arange(CELLS) + 0.5, np.zeros(CELLS)]
            rows.append(np.column_stack([*place, *fields.values()]))
    header = ",".join(["step", "x", "y", *fields])
    np.savetxt(options.gold, np.vstack(rows), "%.8g", ",", header=header, comments="")


if __name__ == "__main__":
    main()
