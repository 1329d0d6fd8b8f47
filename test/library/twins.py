"""Makes each call on poet_reactor and on PyPI's phreeqcrm, and compares the answers."""

import os
import sys
import tempfile
import unittest
from pathlib import Path

import numpy as np

from harness import app

sys.path.insert(0, str(app.ROOT / "build/library/python"))
import poet_reactor

try:
    import phreeqcrm
except ImportError:  # its wheels start at Python 3.11
    phreeqcrm = None

CHEMISTRY = str(Path(__file__).with_name("chemistry.pqi"))
KINDS = ("solution", "phases", "exchange", "surface", "gas", "solid_solutions", "kinetics")
TOLERANCE = 1e-3
FLOOR = 1e-8  # PHREEQC's own residuals
NO_VALUE = 1e29


def assert_close(ours, theirs, what, rows=1, floor=FLOOR):
    """Numbers must agree to the tolerance, of the largest in their row."""
    assert type(ours) is type(theirs), f"{what}: {type(ours)} is not {type(theirs)}"
    a, b = np.asarray(ours), np.asarray(theirs)
    assert a.shape == b.shape and a.dtype == b.dtype, f"{what}: {ours!r} is not {theirs!r}"
    if a.dtype.kind != "f" or not a.size:
        assert np.array_equal(a, b), f"{what}: {ours!r} is not {theirs!r}"
        return
    a, b = a.reshape(rows, -1), b.reshape(rows, -1)
    marks = (abs(b) > NO_VALUE) | np.isin(b, (-999.999, -99.99))
    scale = np.where(marks, 0, abs(b)).max(axis=1, keepdims=True)
    wrong = ~((a == b) | np.isnan(a) & np.isnan(b) | (abs(a - b) <= TOLERANCE * scale + floor))
    row = wrong.any(axis=1).argmax()
    assert not wrong.any(), f"{what}, row {row}:\n{a[row]} is not\n{b[row]}"


class Twins:
    """Stands for both modules. A call returns PhreeqcRM's answer, or raises as both did."""

    def __init__(self, cells=12, threads=1, kind="PhreeqcRM"):
        self.cells = cells
        self.floor = FLOOR
        self.ours, self.theirs = (
            getattr(package, kind)(cells, threads) for package in (poet_reactor, phreeqcrm)
        )

    def __getattr__(self, name):
        def call(*arguments):
            answers = []
            for module in (self.ours, self.theirs):
                own = [a.copy() if isinstance(a, np.ndarray) else a for a in arguments]
                try:
                    answers.append(getattr(module, name)(*own))
                except (TypeError, ValueError, RuntimeError, IndexError) as error:
                    answers.append(error)
            ours, theirs = answers
            if isinstance(ours, Exception) or isinstance(theirs, Exception):
                assert type(ours) is type(theirs), f"{name}: {ours!r} is not {theirs!r}"
                raise theirs
            rows = 1 if np.size(theirs) % self.cells else np.size(theirs) // self.cells
            assert_close(ours, theirs, f"{name}{arguments!r:.80}", rows, self.floor)
            return theirs

        return call

    def load(self, database="phreeqc.dat"):
        self.SetErrorOn(False)
        self.SetScreenOn(False)
        assert self.LoadDatabase(poet_reactor.database(database)) == 0
        assert self.RunFile(True, True, True, CHEMISTRY) == 0
        self.RunString(True, False, True, "DELETE; -all")
        self.FindComponents()

    def numbers(self, **given):
        return np.concatenate([np.resize(given.get(kind, -1), self.cells) for kind in KINDS])

    def fill(self, **given):
        assert self.InitialPhreeqc2Module(self.numbers(**{"solution": 1, **given})) == 0

    def advect(self):
        """Each module moves its own concentrations by three quarters of a cell."""
        inflow = self.InitialPhreeqc2Concentrations([0])
        for module in (self.ours, self.theirs):
            values = module.GetConcentrations().reshape(-1, self.cells)
            upstream = np.column_stack([inflow, values[:, :-1]])
            mixed = np.where(abs(upstream[0]) < NO_VALUE, 0.25 * values + 0.75 * upstream, values)
            assert module.SetConcentrations(mixed.ravel()) == 0

    def read(self):
        floor, self.floor = self.floor, FLOOR * (1000 if self.units == 1 else 1)
        self.GetConcentrations()
        self.floor = floor
        self.GetSolutionVolume()
        self.GetDensityCalculated()
        self.GetSaturationCalculated()
        self.GetPressure()
        self.GetTemperature()
        self.GetCurrentSelectedOutputUserNumber()
        for n in range(self.GetSelectedOutputCount()):
            self.SetNthSelectedOutput(n)
            self.GetSelectedOutputHeadings()
            self.GetSelectedOutput()

    units = 2

    def run(self, steps=5, dt=3600.0, before=lambda: None, after=lambda: None):
        for _ in range(steps):
            self.advect()
            before()
            self.SetTimeStep(dt)
            self.SetTime(self.GetTime() + dt)
            assert self.RunCells() == 0, self.theirs.GetErrorString()
            self.read()
            after()
        return self.ours.GetReport()


@unittest.skipUnless(phreeqcrm, "needs PyPI's phreeqcrm")
class TwinTest(unittest.TestCase):
    def setUp(self):
        folder = tempfile.TemporaryDirectory()
        self.addCleanup(folder.cleanup)
        self.addCleanup(os.chdir, os.getcwd())
        os.chdir(folder.name)

    def column(self, cells=12, threads=1, units=2, prepare=lambda twins: None, **numbers):
        twins = Twins(cells, threads)
        twins.SetUnitsSolution(units)
        twins.units = units
        twins.SetPorosity([0.3] * cells)
        prepare(twins)
        twins.load()
        twins.fill(**numbers)
        return twins

    def assert_fast(self, report, left=0):
        """Of the cell updates after the first step, PHREEQC has done no more than so many."""
        first = report["cell_updates"] / report["steps"]
        self.assertLessEqual(sum(report["left_to_phreeqc"].values()), left + first * 3, report)
        self.assertTrue(all(zone["used"] for zone in report["equations"]), report)
        self.assertGreater(report["equation_solves"], 0)
