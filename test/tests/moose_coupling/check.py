"""Checks the examples of coupling against solutions worked out here: check.py NAME."""

import sys
from pathlib import Path

import numpy as np
from numpy.testing import assert_allclose

from harness import app
from poet_tools import Run


def heat():
    """Linear elements and backward Euler for the heat, and the Arrhenius law cell by cell."""
    cells, h, dt = 10, 0.05, 10000
    mass, stiffness = np.zeros((2, cells + 1, cells + 1))
    for i in range(cells):
        mass[i : i + 2, i : i + 2] += h / 6 * np.array([[2, 1], [1, 2]])
        stiffness[i : i + 2, i : i + 2] += 1e-6 / h * np.array([[1, -1], [-1, 1]])
    matrix = mass + dt * stiffness
    matrix[0] = np.eye(cells + 1)[0]
    kelvin, halite = np.full(cells + 1, 298.15), np.full(cells, 0.01)
    for _ in range(8):
        kelvin = np.linalg.solve(matrix, np.r_[348.15, (mass @ kelvin)[1:]])
        middle = (kelvin[1:] + kelvin[:-1]) / 2
        halite *= np.exp(-dt * 1e-6 * np.exp(-50000 / 8.314462 * (1 / middle - 1 / 298.15)))
    assert halite[0] < 0.4 * halite[-1]
    assert_allclose(Run("heat_out").field("Halite"), halite, rtol=1e-6)


def minerals():
    """A step's source is the amount that the step before it left."""
    series = Run("minerals_out").series
    halite = 0.01 * np.exp(-1e-6 * series["time"])
    assert_allclose(series["mean_halite"], halite, rtol=1e-6)
    assert_allclose(series["mean_gas"][1:], np.cumsum(1e-4 * halite[:-1] * 200000), rtol=1e-6)


def medium():
    result = Run("medium_out")
    x = result.centroid[:, 0]
    assert_allclose(result.field("porosity", 0), 0.3 - 0.01 * x, rtol=1e-12)
    assert_allclose(result.field("porosity", 6), 0.27 - 0.01 * x, rtol=1e-12)
    # Three quarters of the pressure drop fall on the first half
    drop = 2e4 * np.where(x < 5, 0.15 * x, 0.5 + 0.05 * x)
    assert_allclose(result.field("pressure", 0), 1.2e5 - drop, rtol=1e-8)
    # Far from the inlet, a cell keeps its moles of calcite as its pores shrink
    moles = [(result.field("Calcite", s) * result.field("porosity", s))[-1] for s in (0, 6)]
    assert_allclose(moles[1], moles[0], rtol=1e-4)
    assert max(result.report["mass_balance"].values()) < 1e-9


def transport():
    """Implicit upwinding at a Courant number of 1 averages a cell with its upstream neighbour."""
    result = Run("transport_out")
    inflow = 0.6e-3 / 1.003  # mol/L
    dissolved = np.array([result.field("Ca", step) for step in range(17)])
    total = dissolved + np.array([result.field("CaX2", step) for step in range(17)])
    assert dissolved[-1, 0] > 0.99 * inflow
    assert dissolved[-1, -1] < 0.5 * inflow
    for step in range(1, 17):
        moved = dissolved[step - 1].copy()
        for cell in range(10):
            moved[cell] = (moved[cell] + (moved[cell - 1] if cell else inflow)) / 2
        assert_allclose(total[step] - total[step - 1], moved - dissolved[step - 1], atol=2e-8)
    assert_allclose(result.field("pH"), 7, atol=0.02)
    assert_allclose(result.field("pe"), result.field("pe", 0), atol=0.02)


def unsolved():
    """From the third step on, MOOSE's equations have no solution."""
    broken = ["type=BodyForce", "variable=T", "function='sqrt(25000-t)'"]
    for ending, status in (("dtmin=10000", 1), ("abort_on_solve_fail=true", 0)):
        app.run(
            "-i",
            app.ROOT / "examples/moose_heat/input.i",
            *(f"Kernels/broken/{line}" for line in ["value=1e-9", *broken]),
            f"Executioner/{ending}",
            "Outputs/file_base=unsolved_out",
            expect_status=status,
        )
        result = Run("unsolved_out")
        assert (result.report["status"], result.report["steps"]) == ("failed", 2), result.report
        assert result.steps[-1] == 2 and Path("unsolved_out_cp/poet_000002.h5").exists()


if __name__ == "__main__":
    globals()[sys.argv[1]]()
