"""The worked site, as doc/site-example.md has it, and what its figures show."""

import os
import re
import shlex
import shutil
import sys

import numpy as np
from modflow_case import ModflowCase
from numpy.testing import assert_allclose

from harness import app
from poet_tools.budget import terms
from poet_tools.curves import breakthrough
from poet_tools.errors import PoetError
from poet_tools.layer_map import layer_map
from poet_tools.mass import Mass
from poet_tools.run import Run

WHOLE = "POET_VERIFY" in os.environ


class Figures(ModflowCase):
    def test_worked_site(self):
        source = app.ROOT / "examples" / "farm_nitrate"
        folder = self.folder / "examples" / source.name
        shutil.copytree(source, folder, ignore=shutil.ignore_patterns("model", "input*", "*_out*"))
        text = (app.ROOT / "doc" / "site-example.md").read_text()
        commands = "".join(re.findall(r"```sh\n(.*?)```", text, re.DOTALL))
        commands = commands.replace("mpiexec -n 2 poet-opt", shlex.join(app.command(ranks=2)))
        commands = commands.replace("poet-tools", shlex.join([sys.executable, "-m", "poet_tools"]))
        if not WHOLE:
            commands = commands.replace("flow.py", "flow.py --years 1")
            commands = commands.replace("site.i", "site.i Executioner/dt=8e6")
        result = app.execute(["sh", "-ec", commands], self.folder, 3600)
        self.assertEqual(result.returncode, 0, app.transcript(result))
        for name in ("map", "breakthrough", "budget"):
            self.assertGreater((folder / f"site_out_{name}.png").stat().st_size, 10_000)

        run = Run(folder / "site_out")
        self.assertLess(max(run.report["mass_balance"].values()), 1e-9)
        nitrogen = terms(run, "N", by_source=True)
        assert_allclose(*np.sum(list(nitrogen.values()), axis=0))
        # 14 ha of farm, 0.7 mm/d, 1.613 mmol/kg
        assert_allclose(
            nitrogen["rain_farm"][0], 14e4 * 0.7e-3 * run.times[-1] / 86400 * 1.613, 2e-3
        )
        if WHOLE:
            self.assertLess(
                run.series["pumped_well_N(5)"][-1], 0.7 * run.series["pumped_well_N"][-1]
            )
        self.check_map(run)
        self.check_curve(run, folder)

    def check_map(self, run):
        axes = layer_map(run, ["N(5)"], layer=2, mass=Mass(run, "NO3")).axes[0]
        (cells,), (well,) = axes.collections, axes.lines
        assert_allclose(cells.get_array(), 62004 * run.field("N(5)")[240:480], 1e-4, 1e-20)
        # Column 14 and row 7 of 12, in cells of 50 m that are turned by 15 degrees
        place = (675 + 275j) * np.exp(1j * np.radians(15)) + (512000 + 5804000j)
        assert_allclose(well.get_xydata()[0], [place.real, place.imag], atol=1e-6)
        with self.assertRaisesRegex(PoetError, "no active cell in layer 4"):
            layer_map(run, layer=4)

    def check_curve(self, run, folder):
        (folder / "points.csv").write_text("Date;under_farm_S\n2001-04-01;7,5\n2001-05-01;\n")
        figure = breakthrough(run, ["under_farm_S"], mass=Mass(run), measured=folder / "points.csv")
        curve, points = figure.axes[0].lines
        assert_allclose(curve.get_ydata(), 32064 * run.series["under_farm_S"], 1e-3)
        self.assertEqual(curve.get_xdata()[0], np.datetime64("2000-10-01"))
        self.assertEqual(
            [*points.get_xdata(), *points.get_ydata()], [np.datetime64("2001-04-01"), 7.5]
        )
