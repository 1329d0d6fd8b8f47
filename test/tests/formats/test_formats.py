"""Files of each format version still open. Those of version_1 were written, in this folder, by

poet-opt -i ../input/tracer.i Outputs/file_base=version_1/run Outputs/csv=true \\
  Outputs/cp/type=Checkpoint Outputs/cp/num_files=1 ReactiveTransport/Cache/mode=off \\
  ReactiveTransport/Flow/save=$PWD/version_1/flow.h5
"""

import shutil
import tempfile
import unittest
from pathlib import Path

import numpy as np

from harness import app
from harness.chains import has_moose
from poet_tools import Run

KEPT = Path(__file__).with_name("version_1")
TRACER = app.ROOT / "test/tests/input/tracer.i"


class Version1(unittest.TestCase):
    def simulate(self, *settings):
        scratch = tempfile.TemporaryDirectory()
        self.addCleanup(scratch.cleanup)
        base = Path(scratch.name, "run")
        app.run("-i", TRACER, f"Outputs/file_base={base}", *settings, ranks=2)
        return Run(base)

    def assert_filled(self, run, cells):
        """Each step fills one more of the four cells with water of 1 mmol/kg."""
        wanted = 0.997e-3 * (np.arange(4) < cells)
        np.testing.assert_allclose(run.field("Cl"), wanted, rtol=1e-3, atol=1e-12)

    def test_the_tools_read_a_run(self):
        run = Run(KEPT / "run")
        self.assert_filled(run, 2)
        self.assertEqual(run.centroid[:, 0].tolist(), [0.5, 1.5, 2.5, 3.5])
        self.assertEqual((run.series["time"][-1], run.report["steps"]), (20, 2))

    @unittest.skipIf(has_moose(), "MOOSE needs a checkpoint of its own")
    def test_a_checkpoint_continues(self):
        run = self.simulate("Executioner/num_steps=3", "--recover", KEPT / "run")
        self.assertEqual(run.steps, [3])
        self.assert_filled(run, 3)

    @unittest.skipIf(has_moose(), "MOOSE needs a checkpoint of its own")
    def test_a_run_continues_with_all_its_rows_and_snapshots(self):
        with tempfile.TemporaryDirectory() as scratch:
            base = shutil.copytree(KEPT, Path(scratch, "kept")) / "run"
            base.with_suffix(".csv").unlink()
            outputs = [f"Outputs/file_base={base}", "Outputs/csv=true", "Outputs/checkpoint=true"]
            for steps in (3, 4):
                app.run("-i", TRACER, *outputs, f"Executioner/num_steps={steps}", "--recover")
            run = Run(base)
            self.assertEqual(run.steps, [0, 2, 3, 4])
            self.assert_filled(run, 4)
            self.assertEqual(run.series["time"].tolist(), [0, 10, 20, 30, 40])
            for name, values in Run(KEPT / "run").series.items():
                np.testing.assert_array_equal(run.series[name][:3], values, name)

    def test_a_flow_file_drives_a_run(self):
        flow = "ReactiveTransport/Flow/"
        self.assert_filled(self.simulate(flow + "model=snapshots", f"{flow}file={KEPT}/flow.h5"), 2)
