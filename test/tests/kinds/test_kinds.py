"""The default cache on chemistry in which a small error grows, or hides below the large values."""

import tempfile
import unittest
from pathlib import Path

import numpy as np
from scipy.integrate import solve_ivp

from harness import app
from poet_tools.compare import compare
from poet_tools.run import Run

HERE = Path(__file__).parent
TOLERANCE = 1e-3
CELLS, STEPS, DT, COURANT = 80, 150, 1e4, 0.5  # as in column.i
PULSE = 40  # steps
PULSED = (f"Boundaries/inlet/times='0 {PULSE * DT}'", "Boundaries/inlet/solution='2 1'")


def integrated(rates):
    """A step of reactions on fields by cells, with SciPy."""

    def react(state):
        def flat(_, values):
            return np.ravel(rates(*values.reshape(state.shape)))

        end = solve_ivp(flat, (0, DT), state.ravel(), "DOP853", rtol=1e-9, atol=1e-22).y[:, -1]
        return end.reshape(state.shape)

    return react


class Kinds(unittest.TestCase):
    def setUp(self):
        self.folder = Path(self.enterContext(tempfile.TemporaryDirectory()))

    def run_column(self, chemistry, *settings, name="run"):
        given = [f"ReactiveTransport/{s}" for s in (f"Chemistry/input={chemistry}.pqi", *settings)]
        app.run("-i", HERE / "column.i", *given, f"Outputs/file_base={self.folder / name}")
        return Run(self.folder / name)

    def assert_close(self, run, reference):
        found = compare(run, reference)
        self.assertLess(found.error, TOLERANCE, found)
        self.assertLess(found.trace_error, 10 * TOLERANCE, found)
        self.assertLess(max(run.report["mass_balance"].values()), 1e-10)
        self.assertLess(run.report["phreeqc_solves"], run.report["cell_updates"] / 5)

    def run_beside_phreeqc(self, chemistry, *settings):
        run = self.run_column(chemistry, *settings)
        self.assert_close(run, self.run_column(chemistry, *settings, "Cache/mode=off", name="off"))
        return run

    def assert_follows(self, run, start, react, inflow_steps=STEPS):
        """Runs the column again in NumPy. Only the first of the fields in `start` flows in."""
        names = list(start)
        state = np.array([np.full(CELLS, float(value)) for value in start.values()])
        moving = [run.describe(name).kind == "dissolved" for name in names]
        pore_litres = 1000 * 0.25 * run.mesh.volume[0]
        entered = run.series[f"entered_inlet_{names[0]}"][-1]
        rows = []
        for step in range(STEPS + 1):
            if step > 0:
                inflow = np.zeros((len(names), 1))
                inflow[0] = (
                    (step <= inflow_steps) * entered / (inflow_steps * COURANT * pore_litres)
                )
                state[moving] -= COURANT * np.diff(state, prepend=inflow)[moving]
                state = react(state)
            if step in run.steps:
                rows.append(np.column_stack([np.full(CELLS, step), run.centroid[:, 0], *state]))
        table = self.folder / "expected.csv"
        header = ",".join(["step", "x", *names])
        np.savetxt(table, np.vstack(rows), delimiter=",", header=header, comments="")
        self.assert_close(run, table)

    def test_a_rate_with_a_threshold(self):
        run = self.run_beside_phreeqc("threshold", "Zones/sand/kinetics=1")
        grown = run.field("Fluorite") > 0
        self.assertTrue(grown.any() and not grown.all())

    def test_growth_from_a_seed(self):
        def rates(food, cells):
            growth = 3e-5 * cells * food / (2e-5 + food)
            return -growth, growth

        run = self.run_column("seed", "Zones/sand/kinetics=1")
        self.assert_follows(run, {"Food": 0, "Cells": 1e-11}, integrated(rates))
        self.assertGreater(run.field("Cells").max(), 1e-4)

    def test_a_decay_chain_with_only_the_last_step_written(self):
        def rates(first, second, third):
            one, two = 5e-10 * first / (4e-5 + first), 3e-10 * second / (2e-5 + second)
            return -one, one - two, two - 2e-10 * third / (3e-5 + third)

        run = self.run_column("chain", "Zones/sand/kinetics=1", "Snapshots/interval=0", *PULSED)
        self.assertEqual(run.steps, [0, STEPS])
        self.assert_follows(run, {"First": 0, "Second": 0, "Third": 0}, integrated(rates), PULSE)

    def test_a_tail(self):
        run = self.run_beside_phreeqc("tail", "Zones/sand/surface=1", *PULSED)
        solute = run.field("Solute")
        self.assertTrue(0 < solute[0] < 1e-5 * solute.max())

    def test_a_fixed_pe(self):
        run = self.run_beside_phreeqc(
            "fixed_pe", "Zones/sand/surface=1", "Zones/sand/equilibrium_phases=1"
        )
        np.testing.assert_allclose(run.field("pe"), 6, atol=1e-6)

    def test_ph_buffered_by_a_trace(self):
        run = self.run_beside_phreeqc("trace_buffer", "Zones/sand/equilibrium_phases=1")
        carbon = run.field("C")
        self.assertLess(carbon[CELLS // 4], 1e-3 * carbon.max())

    def test_ammonium_that_meets_nitrogen_gas_on_an_exchanger(self):
        run = self.run_beside_phreeqc(
            "ammonium", "Zones/sand/exchange=1", "Zones/sand/equilibrium_phases=1"
        )
        self.assertLess(run.report["phreeqc_solves"], run.report["cell_updates"] / 100)
        self.assertGreater(run.field("NH4X").max(), 1e-3)

    def test_an_exchanger_on_a_mineral_whose_elements_come_later(self):
        reactants = ("Zones/sand/exchange=1", "Zones/sand/equilibrium_phases=1")
        run = self.run_beside_phreeqc("new_sorbent", *reactants)
        calcite = run.field("Calcite")
        self.assertGreater(calcite[0], 0.1)
        sites = 2 * run.field("CaX2") + run.field("NaX")
        np.testing.assert_allclose(sites, 0.02 * calcite, rtol=1e-4, atol=1e-12)
