"""poet-tools ensemble: its dataset, failures, kills, stale runs and shared entries."""

import os
import signal
import subprocess
import sys
import time
from pathlib import Path
from unittest import mock

import numpy as np
import xarray
from ensemble_case import CACHE, EnsembleCase

from harness import app
from poet_tools import Run, run_ensemble, run_member

SHORT = {"Executioner/num_steps": 12}


class Ensemble(EnsembleCase):
    def ensemble(self, table, name="out.nc", **more):
        more = {"values": SHORT, "jobs": 1, "quiet": True, "program": app.PROGRAM, **more}
        return run_ensemble(self.input, table, self.folder / name, **more)

    def command(self, table, *more):
        (self.folder / "table.csv").write_text(table)
        tool = [sys.executable, "-m", "poet_tools", "ensemble", "input.i", "table.csv"]
        return [*tool, "Executioner/num_steps=12", "--program", str(app.PROGRAM), *more]

    def alone(self, values, cache=None):
        """A run with the default mode, and its own table unless it is given one."""
        base = self.folder / "alone"
        values = {**SHORT, **values, "Outputs/file_base": base}
        if cache:
            values |= {f"{CACHE}load": cache, f"{CACHE}skip_other_chemistry": "true"}
        app.run("-i", self.input, *(f"{name}={value}" for name, value in values.items()))
        run = Run(base)
        return run.report["equation_solves"], run.series["outlet_Sr"]

    def stamps(self, data):
        return [Path(folder, "log.txt").stat().st_mtime_ns for folder in data["folder"].values]

    def test_a_failed_member_is_reported_and_loses_nothing_else(self):
        command = self.command("member;porosity\nlow;0,25\nwrong;2\nhigh;0,3\n")
        result = app.execute(command, self.folder)
        self.assertEqual(result.returncode, 1, app.transcript(result))
        self.assertRegex(result.stderr, r"(?s)3/3.*1 of 3 members failed.*Member wrong.*porosity")
        with xarray.open_dataset(self.folder / "table_out.nc") as data:
            self.assertEqual(data["finished"].values.tolist(), [True, False, True])
            self.assertEqual(data["porosity_parameter"].values.tolist(), [0.25, 2, 0.3])
            self.assertEqual(data["Ca"].dims, ("member", "time", "x"))
            self.assertTrue(data["outlet_Sr"].sel(member="wrong").isnull().all())
            found = data["outlet_Sr"].sel(member="high").values
        exact = self.alone({"porosity": 0.3, f"{CACHE}mode": "off"})[1]
        np.testing.assert_allclose(found, exact, atol=1e-3 * exact.max())

    def test_neither_a_kill_nor_the_order_nor_the_jobs_change_a_bit(self):
        column = [0.05, 0.07, 0.1, 0.2]
        command = self.command("dispersivity\n" + "\n".join(map(str, column)), "-q", "-j", "1")
        runs = self.folder / "table_out.runs"

        def finished_members():
            logs = (file.read_text() for file in runs.glob("?" * 16 + "/log.txt"))
            return sum("Cache/load" in log for log in logs)

        with subprocess.Popen(
            command, cwd=self.folder, env=app.environment(), start_new_session=True
        ) as process:
            while process.poll() is None and not finished_members():
                time.sleep(0.02)
            os.killpg(process.pid, signal.SIGKILL)
        killed = time.time_ns()
        self.assertFalse((self.folder / "table_out.nc").exists())
        resumed = self.ensemble(self.folder / "table.csv", "table_out.nc")
        self.assertLess(self.stamps(resumed)[0], killed)
        self.assertGreater(self.stamps(resumed)[-1], killed)
        other = self.ensemble({"dispersivity": column[::-1]}, jobs=3)
        for name in ("Ca", "pH", "outlet_Sr", "total_equation_solves"):
            np.testing.assert_array_equal(resumed[name], other[name][::-1])

    def test_only_what_has_changed_runs_again(self):
        def again(column):
            data = self.ensemble({"sites": column}, share="none", fields=[])
            return self.stamps(data), data["outlet_Sr"].values

        self.edit("chemistry.pqi", "${inflow}", "${fparse inflow * ${env FACTOR}}")
        with mock.patch.dict(os.environ, FACTOR="1"):
            first, _ = again([0.002, 0.003])
            second, old = again(["4e-3", "2.0e-3"])
            self.assertEqual(second[1], first[0])
            self.assertNotIn(second[0], first)
            self.edit("exchanger.pqi", "${log_k}", "${fparse log_k + 0.1}")
            _, edited = again([0.004, 0.002])
            self.assertTrue((edited[:, -1] < old[:, -1]).all())
        with mock.patch.dict(os.environ, FACTOR="2"):
            self.assertTrue((again([0.004, 0.002])[1][:, -1] > 1.5 * edited[:, -1]).all())

    def test_members_share_entries_where_their_chemistry_is_the_same(self):
        table = {
            "dispersivity": [0.14, 0.15, 0.145, 0.155, 0.14, 0.14],
            "inflow": [0.1, 0.105, 0.1, 0.1, 0.1, 0.1],
            "log_k": [0.9, 0.9, 1.1, 1.1, 1.3, 0.9],
            "rate": [2e-9, 2e-9, 2e-9, 2e-9, 2e-9, 3e-9],
        }
        data = self.ensemble(table)
        for i, shares in enumerate([True, True, True, True, False, False]):
            with self.subTest(i):
                solves, series = self.alone({name: column[i] for name, column in table.items()})
                if shares:
                    self.assertLess(data["total_equation_solves"][i], 0.9 * solves)
                else:
                    np.testing.assert_array_equal(data["outlet_Sr"][i], series)
                np.testing.assert_allclose(data["outlet_Sr"][i], series, atol=1e-3 * series.max())

    def test_entries_of_another_chemistry_are_never_taken(self):
        table = self.folder / "table.h5"
        self.alone({f"{CACHE}save": table})
        for values in ({"log_k": 0.90000001}, {"rate": 2.00000001e-9, "far_rate": 1.00000001e-9}):
            with self.subTest(values):
                np.testing.assert_equal(self.alone(values, table), self.alone(values))
        # The near zone's chemistry is still the same
        solves, series = self.alone({"far_rate": 5e-9}, table)
        own_solves, own_series = self.alone({"far_rate": 5e-9})
        self.assertLess(solves, 0.9 * own_solves)
        np.testing.assert_allclose(series, own_series, atol=1e-3 * series.max())

    def test_members_close_to_each_other_are_smooth(self):
        rates = [2e-9, 2e-9 * (1 + 1e-6)]
        data = self.ensemble({"rate": rates})
        for rate, found in zip(rates, data["outlet_Ca"], strict=True):
            own = run_member(self.input, {**SHORT, "rate": rate}, program=app.PROGRAM)
            np.testing.assert_array_equal(found, own["outlet_Ca"])
