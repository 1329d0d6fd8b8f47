"""A run that stops, for any reason, goes on as if it had not."""

import os
import shlex
import shutil
import signal
import tempfile
import unittest
from pathlib import Path

import numpy as np
import runs

from harness import app
from harness.chains import has_moose
from poet_tools import Run
from poet_tools.compare import compare


class Recovery(unittest.TestCase):
    @classmethod
    def setUpClass(cls):
        shared = tempfile.TemporaryDirectory()
        cls.addClassCleanup(shared.cleanup)
        cls.unbroken, cls.half = Path(shared.name, "unbroken"), Path(shared.name, "half")
        runs.run(cls.unbroken, ranks=2)
        runs.run(cls.half, runs.CHECKPOINTS, "Executioner/num_steps=6", ranks=2)

    def setUp(self):
        scratch = tempfile.TemporaryDirectory()
        self.addCleanup(scratch.cleanup)
        self.scratch = Path(scratch.name)
        self.folder = self.scratch / "run"

    @unittest.skipIf(has_moose(), "MOOSE chooses the checkpoint")
    def test_a_damaged_checkpoint_falls_back_to_the_one_before(self):
        shutil.copytree(self.half, self.folder)
        newest = self.folder / "run_cp/poet_000006.h5"
        newest.write_bytes(newest.read_bytes()[:-1])
        done = runs.run(self.folder, "--recover", ranks=2)
        self.assertRegex(done.stdout + done.stderr, r"000006.h5' is damaged.*back to .*000005.h5")
        self.assertEqual(runs.differences(self.folder, self.unbroken), [])

    @unittest.skipIf(has_moose(), "MOOSE chooses the checkpoint")
    def test_a_new_run_cannot_fall_back_to_a_checkpoint_of_an_earlier_one(self):
        shutil.copytree(self.half, self.folder)
        runs.run(self.folder, "Outputs/cp/type=Checkpoint", "Outputs/cp/time_step_interval=12")
        kept = [path.name for path in (self.folder / "run_cp").glob("poet_*")]
        self.assertEqual(kept, ["poet_000012.h5"])

    @unittest.skipIf(has_moose(), "MOOSE's own files are per rank")
    def test_other_numbers_of_ranks_continue_within_tolerance(self):
        for ranks in (1, 3):
            folder = self.scratch / str(ranks)
            shutil.copytree(self.half, folder)
            runs.run(folder, "--recover", ranks=ranks)
            self.assertLess(compare(folder / "run", self.unbroken / "run").error, 1e-3)
            np.testing.assert_array_equal(Run(folder / "run").series["time"], 1e4 * np.arange(13))
            report = runs.report(folder)
            self.assertEqual(report["cell_updates"], 15 * 12)
            self.assertEqual(report["cache"]["lookups"], 15 * 12)
            self.assertLess(max(report["mass_balance"].values()), 1e-9)

    def test_a_finished_run_starts_a_new_one_with_other_boundaries(self):
        start = f"ReactiveTransport/Checkpoints/start_from={self.half}/run"
        runs.run(self.folder, start, "ReactiveTransport/Wells/injector/solution=1")
        before, after = Run(self.half / "run"), Run(self.folder / "run")
        self.assertEqual(after.times[0], 0)
        for name in ("K", "Calcite"):
            np.testing.assert_allclose(after.field(name, 0), before.field(name), 1e-6, 1e-12)
        self.assertLess(after.series["stored_K"][-1], after.series["stored_K"][0])
        self.assertEqual(after.report["moles"]["K"]["came_in"], 0)
        self.assertLess(max(after.report["mass_balance"].values()), 1e-9)

    def test_another_mesh_or_chemistry_is_refused_and_spoils_nothing(self):
        shutil.copytree(self.half, self.folder)
        other = self.scratch / "other.pqi"
        text = runs.INPUT.with_name("chemistry.pqi").read_text()
        other.write_text(text.replace("PARM(1) *", "2 * PARM(1) *"))
        changes = {f"ReactiveTransport/Chemistry/input={other}": "another chemistry: .*Calcite"}
        # MOOSE takes the mesh from its checkpoint
        if not has_moose():
            changes["Mesh/grid/nx=6"] = "it has 15 cells, and this mesh has 18"
        for change, message in changes.items():
            done = runs.run(self.folder, change, "--recover", ranks=2, status=1)
            self.assertRegex(done.stderr, message)
        self.assertEqual(runs.differences(self.folder, self.half), [])

    def test_signals_stop_the_run_at_a_checkpoint(self):
        # Slurm signals the launcher, or each rank; one rank is enough
        for number, to_launcher in ((signal.SIGUSR1, True), (signal.SIGTERM, False)):
            folder, unbroken = (
                self.scratch / number.name / "run",
                self.scratch / f"to_{number.name}",
            )
            folder.mkdir(parents=True)
            stage = runs.staging(self.scratch / "stage")
            endless = "Executioner/num_steps=1000000"
            with runs.started(folder, stage, endless, ranks=2, scratch=self.scratch) as job:
                self.assertTrue(runs.wait_for((folder / "run_000002.h5").exists, job))
                runs.send([job.pid if to_launcher else max(runs.members(job))], number)
                self.assertEqual(job.wait(60), 0)
            report = runs.report(folder)
            self.assertEqual((report["status"], report["cause"]), ("stopped", number.name))
            steps = f"Executioner/num_steps={report['steps'] + 3}"
            runs.run(folder, steps, "--recover", ranks=2)
            runs.run(unbroken, steps, ranks=2)
            self.assertEqual(runs.differences(folder, unbroken), [])

    def test_a_wall_time_limit_stops_the_run_at_a_checkpoint(self):
        done = runs.run(self.folder, "ReactiveTransport/Checkpoints/wall_time_limit=1e-3", ranks=2)
        self.assertIn("--recover", done.stdout)
        self.assertEqual(runs.report(self.folder)["steps"], 1)
        runs.run(self.folder, "--recover", ranks=2)
        self.assertEqual(runs.differences(self.folder, self.unbroken), [])

    def test_the_slurm_script_requeues_a_stopped_run_and_recovers_it(self):
        scontrol = self.scratch / "scontrol"
        scontrol.write_text('#!/bin/sh\necho "scontrol $*"\n')
        scontrol.chmod(0o755)

        def job(restarts, *more):
            *launcher, program = app.command(ranks=2)
            settings = {
                "PATH": f"{self.scratch}{os.pathsep}{os.environ['PATH']}",
                "POET": program,
                "POET_LAUNCHER": shlex.join(launcher),
                "POET_TOOLS": "",
                "SLURM_JOB_ID": 7,
                "SLURM_RESTART_COUNT": restarts,
            }
            script = [
                "bash",
                str(app.ROOT / "scripts/poet.sbatch"),
                *runs.arguments(self.folder, *more)[1:],
            ]
            done = app.execute(["env", *(f"{k}={v}" for k, v in settings.items()), *script])
            self.assertEqual(done.returncode, 0, app.transcript(done))
            return done.stdout

        limit = "ReactiveTransport/Checkpoints/wall_time_limit=1e-3"
        self.assertIn("scontrol requeue 7", job(0, limit))
        self.assertIn("scontrol requeue 7", job(1, limit))
        self.assertEqual(runs.report(self.folder)["steps"], 2)
        self.assertNotIn("scontrol", job(2))
        self.assertEqual(runs.differences(self.folder, self.unbroken), [])
