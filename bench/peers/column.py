"""Transport along a column, as POET's upwind scheme does it, around a peer's chemistry.

Reaktoro's Python reads this file too, so it needs only numpy and Python 3.9.
"""

import math
from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

Array = NDArray[np.float64]


@dataclass(frozen=True)
class Column:
    """Equal cells, with water entering the first."""

    cells: int
    steps: int
    snapshots: list[int]
    courant: float
    """v dt / dx"""
    dispersion: float
    """D dt / dx^2"""

    def run(
        self, water: Array, inflow: Array, react: Callable[[Array, bool], Array]
    ) -> dict[int, Array]:
        """Returns the water (cells by components) of each snapshot.

        `react` takes the transported water, and whether this step is a snapshot.
        """
        substeps = max(1, math.ceil(self.courant - 1e-9))
        difference = np.diff(np.eye(self.cells), axis=0)
        spread = self.dispersion * difference.T @ difference
        explicit = min(0.5, 0.25 / self.dispersion) if self.dispersion else 0.0
        change = -np.linalg.solve(np.eye(self.cells) + (1 - explicit) * spread, spread)
        written = {}
        for step in range(1, self.steps + 1):
            for _ in range(substeps):
                water = water + self.courant / substeps * (np.vstack([inflow, water[:-1]]) - water)
            # Differences from the last cell, so that equal cells stay equal to the bit
            water = react(water + change @ (water - water[-1]), step in self.snapshots)
            if step in self.snapshots:
                written[step] = water
        return written
