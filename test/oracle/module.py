"""Cells in a stock PhreeqcRM, used through its documented calls with POET's conventions."""

import os
from collections.abc import Sequence
from pathlib import Path

import numpy as np
import phreeqcrm
from numpy.typing import NDArray

from harness.streams import quiet

Array = NDArray[np.float64]

# The wheel has no databases, so they come from the source package that POET is built with
BUILT = Path(__file__).parents[2] / "build/phreeqcrm"
DATABASES = Path(os.environ.get("PHREEQCRM_DIR", BUILT)) / "database"

# In the order in which PhreeqcRM takes their numbers
KEYWORDS = (
    "SOLUTION",
    "EQUILIBRIUM_PHASES",
    "EXCHANGE",
    "SURFACE",
    "GAS_PHASE",
    "SOLID_SOLUTIONS",
    "KINETICS",
)


class Module:
    """One litre of water in each cell. Concentrations are components by cells, in mol/L."""

    def __init__(
        self, database: str, chemistry: Path, cells: Sequence[dict[str, int]], bulk: float = 1
    ) -> None:
        """Fill each cell with the reactants that it names by keyword and number.

        The file's amounts of solids are for one litre, and a cell has `bulk` times as much.
        """
        self.size = len(cells)
        self.rm = rm = phreeqcrm.PhreeqcRM(self.size, 1)
        rm.SetErrorHandlerMode(0)
        rm.SetScreenOn(False)
        rm.SetComponentH2O(True)
        rm.UseSolutionDensityVolume(False)
        rm.SetUnitsSolution(2)
        for kind in ("PPassemblage", "Exchange", "Surface", "GasPhase", "SSassemblage", "Kinetics"):
            getattr(rm, "SetUnits" + kind)(0)
        rm.SetRepresentativeVolume(np.full(self.size, float(bulk)))
        rm.SetPorosity(np.full(self.size, 1 / bulk))
        rm.SetSaturationUser(np.ones(self.size))
        rm.SetSelectedOutputOn(False)
        with quiet():
            self.check(rm.LoadDatabase(str(DATABASES / database)))
            self.check(rm.RunString(True, True, False, "KNOBS; -convergence_tolerance 1e-12"))
            self.check(rm.RunFile(True, True, False, str(chemistry)))
            self.check(rm.RunString(True, False, False, "DELETE; -all"))
            rm.FindComponents()
            numbers = [cell.get(keyword, -1) for keyword in KEYWORDS for cell in cells]
            self.check(rm.InitialPhreeqc2Module(np.array(numbers, dtype=np.int32)))
        self.components = [str(name) for name in rm.GetComponents()]

    def check(self, status: int) -> None:
        """Raise PhreeqcRM's message if a call has failed."""
        if status < 0:
            raise RuntimeError(self.rm.GetErrorString())

    def solution(self, number: int) -> Array:
        """Return the concentrations of one of the file's solutions."""
        return np.array(self.rm.InitialPhreeqc2Concentrations(np.array([number], dtype=np.int32)))

    def react(self, concentrations: Array | None, start: float, dt: float) -> Array:
        """React all cells, with the water that they hold if none is given."""
        if concentrations is not None:
            self.check(self.rm.SetConcentrations(concentrations.ravel()))
        self.rm.SetTime(start + dt)
        self.rm.SetTimeStep(dt)
        with quiet():
            self.check(self.rm.RunCells())
        return np.array(self.rm.GetConcentrations()).reshape(-1, self.size)
