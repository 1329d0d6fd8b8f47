"""The user's output columns, from the equations and from PHREEQC."""

import tempfile
import unittest
from pathlib import Path

import numpy as np

from harness import app
from poet_tools.run import Run

HERE = Path(__file__).parent
COLUMNS = ("mu", "m_CaX2", "m_Mg+2", "Calcite_2", "d_Calcite", "k_Quartz", "dk_Quartz", "calcium")


class Columns(unittest.TestCase):
    def run_column(self, mode, more=""):
        folder = Path(self.enterContext(tempfile.TemporaryDirectory()))
        (folder / "input.pqi").write_text((HERE / "columns.pqi").read_text() + more)
        app.run(
            "-i",
            HERE.parent / "chemistry" / "column.i",
            f"ReactiveTransport/Chemistry/input={folder / 'input.pqi'}",
            f"ReactiveTransport/Cache/mode={mode}",
            "ReactiveTransport/Zones/first/equilibrium_phases=1",
            "ReactiveTransport/Zones/first/exchange=1",
            "ReactiveTransport/Zones/second/kinetics=1",
            f"Outputs/file_base={folder / 'run'}",
        )
        return Run(folder / "run")

    def assert_close(self, run, reference, names):
        for name in names:
            ours = np.array([run.field(name, step) for step in run.steps])
            theirs = np.array([reference.field(name, step) for step in run.steps])
            self.assertGreater(np.abs(theirs).max(), 0, name)
            np.testing.assert_allclose(ours, theirs, 0, 1e-3 * np.abs(theirs).max(), err_msg=name)

    def test_they_equal_those_of_phreeqc_and_need_none_of_its_solves(self):
        run, off = self.run_column("tolerance"), self.run_column("off")
        self.assert_close(run, off, (*COLUMNS, "si_Calcite"))
        for one in run, off:
            for step in one.steps:
                np.testing.assert_allclose(one.field("days", step), step * 50000 / 86400)
        self.assertLess(run.report["phreeqc_solves"], 4)  # the audits
        self.assertNotIn("TOTAL_TIME", str(run.report))

    def test_one_that_only_phreeqc_computes_costs_the_written_cells(self):
        more = "USER_PUNCH 2\n-headings conductance\n10 PUNCH SC\nEND\n"
        run, off = self.run_column("tolerance", more), self.run_column("off", more)
        self.assert_close(run, off, (*COLUMNS, "conductance"))
        self.assertLess(run.report["phreeqc_solves"], 8 * 4 + 4)
        self.assertIn("only PHREEQC computes SC", str(run.report))
