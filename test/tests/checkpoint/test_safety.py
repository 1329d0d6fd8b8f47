"""With default settings, no input, run or result is lost, and none passes for another."""

import json
import os
import shutil
import signal
import subprocess
import sys
import tempfile
import unittest
from pathlib import Path

import h5py
import numpy as np
import runs
from scipy.io import netcdf_file

from harness import app
from harness.chains import has_moose
from poet_tools import Run
from poet_tools.flow_file import FlowSnapshot, write_flow

CHECKPOINTS = runs.CHECKPOINTS
EXODUS = "Outputs/exodus=true"
ENDLESS = "Executioner/num_steps=100000000"
standalone_only = unittest.skipIf(has_moose(), "needs the standalone host")

# Bromide decays, and the rate is at fault on purpose after so many seconds
CHEMISTRY = """
RATES
Decay
-start
10 IF TOTAL_TIME > {fails_after} THEN SAVE 1 / (1 + "text") ELSE SAVE PARM(1) * TOT("Br") * TIME
-end
SOLUTION 1
SOLUTION 2
  Na 1
  Br 1
KINETICS 1
Decay
  -formula NaBr -1
  -m 1
  -parms {rate}
END
"""


def steps(count):
    return f"Executioner/num_steps={count}"


def setting(text):
    return f"ReactiveTransport/{text}"


def contents(folder):
    return {p.relative_to(folder): p.read_bytes() for p in folder.rglob("[!.]*") if p.is_file()}


class Column(unittest.TestCase):
    """Runs of four cells, whose input lies in a scratch folder."""

    def setUp(self):
        scratch = tempfile.TemporaryDirectory()
        self.addCleanup(scratch.cleanup)
        self.folder = Path(scratch.name)
        shutil.copy(runs.INPUT.with_name("column.i"), self.folder)
        self.write_chemistry()

    def write_chemistry(self, rate=1e-2, fails_after=1e30, more=""):
        text = CHEMISTRY.format(rate=rate, fails_after=fails_after)
        (self.folder / "column.pqi").write_text(text + more)

    def arguments(self, *more, base="run"):
        return ["-i", "column.i", f"Outputs/file_base={base}", *more]

    def simulate(self, *more, base="run", status=0, ranks=1):
        arguments = self.arguments(*more, base=base)
        done = app.run(*arguments, cwd=self.folder, expect_status=status, ranks=ranks)
        return done.stdout + done.stderr

    def refused(self, *more, base="run", ranks=1):
        """The message of a run that must change no file."""
        before = contents(self.folder)
        message = self.simulate(*more, base=base, status=1, ranks=ranks)
        after = contents(self.folder)
        self.assertEqual([p for p in before | after if before.get(p) != after.get(p)], [])
        return message

    def started(self, *more, hangup=signal.SIG_DFL):
        """A run in the background, of one process, whose screen output can be read."""
        former = signal.signal(signal.SIGHUP, hangup)
        job = subprocess.Popen(
            app.command(*self.arguments(*more)),
            env=app.environment() | {"TMPDIR": str(self.folder)},
            cwd=self.folder,
            stdin=subprocess.DEVNULL,
            stdout=subprocess.PIPE,
            text=True,
        )
        signal.signal(signal.SIGHUP, former)
        self.addCleanup(job.stdout.close)
        self.addCleanup(job.wait)
        self.addCleanup(job.kill)
        return job

    def read_until(self, job, text):
        line = next((line for line in job.stdout if text in line), None)
        self.assertIsNotNone(line, f"the run ended without '{text}'")
        return line

    def result(self, base="run"):
        return Run(self.folder / base)

    def assert_as_unbroken(self, *more):
        self.simulate(*more, base="unbroken/run")
        self.assertEqual(runs.differences(self.folder, self.folder / "unbroken"), [])


class Inputs(Column):
    def test_no_output_replaces_an_input_however_it_is_spelled(self):
        (self.folder / "site.csv").write_text("porosity\n" + "0.5\n" * 4)
        (self.folder / "link").symlink_to(".")
        os.link(self.folder / "column.pqi", self.folder / "twin.h5")
        (self.folder / "more.pqi").write_text("SOLUTION 3\nEND\n")
        self.write_chemistry(more="INCLUDE$ more.pqi\n")
        with h5py.File(self.folder / "old_000003.h5", "w") as file:
            file["porosity"] = [0.5] * 4
        field = [setting("Zones/rock/porosity_field=porosity"), setting("Zones/rock/field_file=")]
        for base, more, victim in (
            ("link/./site", [field[0], field[1] + "site.csv"], "site.csv"),
            ("old", [field[0], field[1] + "old_000003.h5"], "old_000003.h5"),
            ("run", [setting("Cache/save=twin.h5")], "column.pqi"),
            ("run", [setting("Cache/save=more.pqi")], "more.pqi"),
            ("run", [setting(f"Flow/save={self.folder}/link/column.i")], "column.i"),
        ):
            self.assertRegex(self.refused(*more, base=base), f"would replace '.*{victim}'")
        self.assertIn("Two outputs", self.refused(setting("Cache/save=run.csv"), ranks=2))

    def test_the_exodus_output_does_not_replace_the_mesh(self):
        app.run("-i", "column.i", "--mesh-only", "site.e", cwd=self.folder)
        text = (self.folder / "column.i").read_text()
        mesh = "[Mesh]\n[grid]\ntype = FileMeshGenerator\nfile = site.e\n[]\n[]\n"
        (self.folder / "column.i").write_text(mesh + text[text.index("[ReactiveTransport]") :])
        self.assertRegex(self.refused(EXODUS, base="site"), "would replace '.*site.e'")

    def test_a_run_does_not_start_from_itself(self):
        self.simulate(CHECKPOINTS)
        for place in ("run", "./run_cp/poet_000004.h5"):
            message = self.refused(setting(f"Checkpoints/start_from={place}"))
            self.assertIn("would replace the one that it starts from", message)


class Ownership(Column):
    def test_a_second_run_is_refused_while_the_first_lives(self):
        first = self.started(ENDLESS)
        self.read_until(first, "Time Step 2,")
        self.assertIn("Another run is writing", self.simulate(base="./run", status=1, ranks=2))
        first.kill()
        first.wait()
        self.simulate()
        self.assertEqual(self.result().report["steps"], 4)

    def test_a_forgotten_recover_loses_nothing(self):
        self.simulate(CHECKPOINTS, steps(3))
        self.assertIn("--recover run_cp/previous/LATEST", self.simulate(CHECKPOINTS, steps(1)))
        self.assertEqual(self.result().steps, [0, 1])
        self.simulate("--recover", "run_cp/previous/LATEST")
        self.assert_as_unbroken()
        self.assertEqual(self.result("run_cp/previous/results/run").steps, [0, 1])

    def test_recovery_does_not_take_the_checkpoint_of_an_earlier_run(self):
        self.simulate(CHECKPOINTS, steps(3))
        other = setting("Flow/darcy_velocity='0.02 0 0'")
        self.simulate(other, steps(2))
        self.assertRegex(self.refused(other, "--recover"), "(no|No) checkpoint")

    def test_the_series_of_an_earlier_run_do_not_pass_for_this_run(self):
        self.simulate(EXODUS)
        self.simulate("Outputs/csv=false", steps(2))
        self.assertEqual(self.result().series, {})
        self.assertFalse((self.folder / "run.e").exists())
        for name in ("run.csv.previous", "run.e.previous"):
            self.assertTrue((self.folder / name).exists())

        measured = self.folder / "run.csv"
        measured.write_text("time,Br\n0,1\n")
        self.simulate("Outputs/csv=false", steps(1))
        self.assertEqual(measured.read_text(), "time,Br\n0,1\n")


class Recovering(Column):
    def test_other_constants_are_refused_and_serve_a_new_run(self):
        self.simulate(CHECKPOINTS, steps(2))
        self.write_chemistry(rate=3e-2)
        self.assertIn("zone 'rock' has other constants", self.refused("--recover"))
        self.simulate(setting("Checkpoints/start_from=run"), base="fast")
        # Each cell has reacted once more than the one before it
        bromide = self.result("fast").field("Br")
        np.testing.assert_allclose(bromide[1:] / bromide[:-1], np.exp(-0.3), rtol=2e-3)

    def test_the_saved_flow_is_that_of_an_unbroken_run(self):
        flow = [
            setting("Flow/model=darcy"),
            setting("Zones/rock/permeability=1e-9"),
            setting("Boundaries/inlet/times='0 10 30'"),
            setting("Boundaries/inlet/flux='0.05 0.02 0.04'"),
            setting("Boundaries/outlet/boundary=right"),
            setting("Boundaries/outlet/pressure=0"),
        ]
        self.simulate(*flow, setting("Flow/save=whole.h5"), base="whole", ranks=2)
        flow.append(setting("Flow/save=flow.h5"))
        self.simulate(*flow, CHECKPOINTS, steps(2), ranks=2)
        (self.folder / "flow.h5").unlink()
        self.simulate(*flow, "--recover", ranks=2)
        saved = (self.folder / "flow.h5").read_bytes()
        self.assertEqual(saved, (self.folder / "whole.h5").read_bytes())
        with h5py.File(self.folder / "flow.h5") as file:
            self.assertEqual([g.attrs["time"] for g in file["snapshots"].values()], [0, 10, 30])
            np.testing.assert_allclose(abs(file["snapshots/1/flux"][()]), 0.02)

        (self.folder / "run_cp/attached/flow_0.h5").unlink()
        self.assertIn("flow_0.h5', a part of the flow", self.refused(*flow, "--recover", ranks=2))

    def test_a_damaged_flow_file_is_refused(self):
        self.simulate(setting("Flow/save=ours.h5"))
        with h5py.File(self.folder / "ours.h5") as file:
            snapshot = FlowSnapshot(0, file["snapshots/0/flux"][()])
            write_flow(self.folder / "tools.h5", 4, file["faces"][()], [snapshot])
        for name in ("ours.h5", "tools.h5"):
            with h5py.File(self.folder / name) as file:
                place = file["snapshots/0/flux"].id.get_chunk_info(0).byte_offset
            damaged = bytearray((self.folder / name).read_bytes())
            damaged[place] ^= 1
            (self.folder / name).write_bytes(damaged)
            message = self.refused(setting("Flow/model=snapshots"), setting(f"Flow/file={name}"))
            self.assertRegex(message, f"{name}: .*checksum")

    def test_results_that_are_cut_short_are_refused_by_name(self):
        self.simulate(CHECKPOINTS, EXODUS, steps(3))
        for name in ("run.e", "run_000001.h5"):
            whole = (self.folder / name).read_bytes()
            (self.folder / name).write_bytes(whole[:-100])
            self.assertRegex(self.refused(EXODUS, "--recover"), f"{name}' is (shorter|damaged)")
            (self.folder / name).write_bytes(whole)
        (self.folder / "run_000001.h5").unlink()
        self.assertIn("run_000001.h5' is missing", self.simulate(EXODUS, "--recover"))
        self.assertEqual(self.result().steps, [0, 2, 3, 4])

    @standalone_only
    def test_the_exodus_file_loses_the_steps_that_are_given_up(self):
        self.simulate("Outputs/cp/type=Checkpoint", "Outputs/cp/num_files=9", EXODUS, steps(6))
        self.simulate(EXODUS, "--recover", "run_cp/poet_000002.h5")
        self.simulate(EXODUS, base="whole")
        with (
            netcdf_file(self.folder / "run.e", mmap=False) as ours,
            netcdf_file(self.folder / "whole.e", mmap=False) as whole,
        ):
            self.assertEqual(list(ours.variables["time_whole"][:]), [0, 10, 20, 30, 40])
            for name, variable in whole.variables.items():
                np.testing.assert_array_equal(ours.variables[name].data, variable.data, name)

    def test_a_requeued_job_keeps_the_parameters_after_recover(self):
        self.simulate(CHECKPOINTS, steps(1))
        (self.folder / "scontrol").write_text("#!/bin/sh\n")
        (self.folder / "scontrol").chmod(0o755)
        script = ["bash", str(app.ROOT / "scripts/poet.sbatch"), "column.i"]
        for restarts, limit in enumerate((1e-9, 0)):
            variables = [f"PATH={self.folder}:{os.environ['PATH']}", f"POET={app.PROGRAM}"]
            variables += ["POET_LAUNCHER=env", "POET_TOOLS=", "SLURM_JOB_ID=1"]
            arguments = [setting(f"Checkpoints/wall_time_limit={limit}"), "--recover"]
            arguments += [setting("Flow/darcy_velocity='0.02 0 0'"), "Outputs/file_base=run"]
            done = app.execute(
                ["env", *variables, f"SLURM_RESTART_COUNT={restarts}", *script, *arguments],
                cwd=self.folder,
            )
            self.assertEqual(done.returncode, 0, app.transcript(done))
        self.assertAlmostEqual(self.result().report["entered"]["inlet"]["water"], 0.5 + 3 * 0.2)

    def test_a_spin_up_continues_with_a_new_element(self):
        exchanger = "EXCHANGE 1\n  NaX 1e-3\nEND\n"
        self.write_chemistry(more=exchanger)
        self.simulate(CHECKPOINTS, setting("Zones/rock/exchange=1"))
        dye = "SOLUTION_MASTER_SPECIES\nDye Dye 0 Dye 1\nSOLUTION_SPECIES\nDye = Dye\n  log_k 0\n"
        self.write_chemistry(
            more=exchanger + dye + "SOLUTION 3\n  Zn 1\n  Na 2\n  Br 2\n  Dye 1\nEND\n"
        )
        more = [
            "Zones/rock/exchange=1",
            "Boundaries/inlet/solution=3",
            "Checkpoints/start_from=run",
        ]
        self.simulate(*map(setting, more), base="spill")
        before, after = self.result(), self.result("spill")
        for name in ("Br", "NaX", "Decay"):
            np.testing.assert_allclose(after.field(name, 0), before.field(name), rtol=1e-8)
        for name in ("Zn", "ZnX2", "Dye"):
            self.assertEqual(after.field(name, 0).max(), 0)
        np.testing.assert_allclose(after.field("Dye"), 0.997e-3, rtol=1e-3)
        self.assertGreater(after.field("ZnX2")[0], 1e-4)
        self.assertLess(max(after.report["mass_balance"].values()), 1e-9)

    def test_a_checkpoint_does_not_grow_with_the_steps(self):
        sizes = []
        for count in (4, 40):
            self.simulate(CHECKPOINTS, setting("Cache/mode=off"), steps(count), base=f"to{count}")
            sizes.append((self.folder / f"to{count}_cp/poet_{count:06}.h5").stat().st_size)
        # MOOSE's own files do not count. A name may gain a digit.
        self.assertLess(sizes[1], sizes[0] + 64)


class Endings(Column):
    def assert_stopped(self, job, cause):
        self.assertEqual(job.wait(60), 0)
        report = self.result().report
        self.assertEqual((report["status"], report["cause"]), ("stopped", cause))
        self.assertTrue((self.folder / f"run_cp/poet_{report['steps']:06}.h5").exists())

    def test_a_failure_leaves_the_last_good_step(self):
        self.write_chemistry(fails_after=25)
        rare, off = setting("Snapshots/interval=0"), setting("Cache/mode=off")
        self.assertIn("poet_000002.h5", self.simulate(rare, off, status=1, ranks=2))
        self.simulate(rare, off, steps(2), base="good", ranks=2)
        failed = self.result()
        self.assertEqual((failed.report["status"], failed.report["steps"]), ("failed", 2))
        np.testing.assert_array_equal(failed.field("Br", 2), self.result("good").field("Br"))
        self.simulate(setting("Checkpoints/start_from=run"), steps(1), base="next")
        np.testing.assert_array_equal(self.result("next").field("Br", 0), failed.field("Br"))

    @standalone_only
    def test_a_run_that_could_not_write_a_snapshot_recovers(self):
        obstacle = self.folder / "run_000002.h5"
        (obstacle / "full").mkdir(parents=True)
        self.assertIn("Cannot write 'run_000002.h5'", self.simulate(status=1))
        shutil.rmtree(obstacle)
        self.simulate("--recover")
        self.assert_as_unbroken()

    def test_an_interrupt_or_a_hangup_stops_at_a_checkpoint(self):
        for number in (signal.SIGINT, signal.SIGHUP):
            job = self.started(ENDLESS)
            self.read_until(job, "Time Step 2,")
            job.send_signal(number)
            job.stdout.read()
            self.assert_stopped(job, number.name)

    def test_a_closed_pipe_stops_at_a_checkpoint_but_a_hangup_under_nohup_does_not(self):
        job = self.started(ENDLESS, hangup=signal.SIG_IGN)
        self.read_until(job, "Time Step 2,")
        job.send_signal(signal.SIGHUP)
        job.stdout.close()
        self.assert_stopped(job, "SIGPIPE")

    def test_an_endless_step_says_so_before_it_is_taken(self):
        job = self.started("Executioner/dt=9e9")
        self.assertRegex(self.read_until(job, "substeps"), r"9e\+08 advection .*Executioner/dt")

    def test_the_peak_memory_is_not_that_of_the_parent(self):
        parent = "import subprocess, sys; x = b'x' * 700_000_000; subprocess.run(sys.argv[1:])"
        app.execute([sys.executable, "-c", parent, *app.command(*self.arguments())], self.folder)
        report = json.loads((self.folder / "run_report.json").read_text())
        self.assertTrue(10 < report["peak_memory_mb"]["max"] < 600, report["peak_memory_mb"])
