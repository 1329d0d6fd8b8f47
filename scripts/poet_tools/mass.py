"""Moles as masses, for figures in mg/L and kg."""

import re

from poet_tools.errors import PoetError
from poet_tools.run import Run

_OF_WATER = {"H": 1.008, "O": 15.999}


class Mass:
    """By the molar masses of the run's database."""

    def __init__(self, run: Run, formula: str = "") -> None:
        """The first element of a `formula`, such as NO3, is weighed as that."""
        if "molar_masses" not in run.report:
            raise PoetError(f"Masses need the report that {run.base} writes at its end.")
        self._masses: dict[str, float] = {**_OF_WATER, **run.report["molar_masses"]}
        self._formula, self._element, self._weight = formula, "", 0.0
        if not formula:
            return
        parts = re.findall(r"([A-Z][a-z_]*)(\d*)", formula)
        atoms = [(element, int(count or 1)) for element, count in parts]
        if "".join(map("".join, parts)) != formula or any(e not in self._masses for e, _ in atoms):
            raise PoetError(
                f"'{formula}' is no formula, such as NO3, of {', '.join(self._masses)}."
            )
        self._element, count = next((atom for atom in atoms if atom[0] not in _OF_WATER), atoms[0])
        self._weight = sum(self._masses[element] * n for element, n in atoms) / count

    def of(self, name: str) -> tuple[float, str] | None:
        """The g/mol of an element or a valence state, and what is weighed; None for others."""
        element = re.sub(r"\([-+]?\d+\)$", "", name)
        if element == self._element:
            return self._weight, self._formula
        return (self._masses[element], element) if element in self._masses else None

    def concentration(self, name: str, units: str) -> tuple[float, str]:
        """The factor on a field, and its new units. A kilogram of water counts as a litre."""
        found = self.of(name)
        if found is None or units not in ("mol/L", "mol/kgw", "mg/L"):
            return 1, units
        weight, weighed = found
        had = self._masses[name.partition("(")[0]] if units == "mg/L" else 1e-3
        return weight / had, "mg/L" + f" as {weighed}" * (weighed != name)
