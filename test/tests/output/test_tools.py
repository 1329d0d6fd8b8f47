"""poet-tools, on real runs."""

import contextlib
import io
import json
import shutil
import subprocess
import tempfile
import unittest
from pathlib import Path

import numpy as np

from harness import app
from poet_tools import PoetError, Run, curves, open_run
from poet_tools.cli import main
from poet_tools.compare import compare
from poet_tools.fields import FieldPlotter
from poet_tools.mesh import Mesh, Plane
from poet_tools.watch import watch

INPUT = Path(__file__).with_name("input.i")
PUNCHED = '<b>K&"$_$'


def area(polygons):
    x, y = polygons[..., 0], polygons[..., 1]
    return np.abs((x * np.roll(y, -1, axis=1) - y * np.roll(x, -1, axis=1)).sum(axis=1)) / 2


def command(*arguments):
    out, err = io.StringIO(), io.StringIO()
    with contextlib.redirect_stdout(out), contextlib.redirect_stderr(err):
        status = main([str(argument) for argument in arguments])
    return status, out.getvalue() + err.getvalue()


class Slices(unittest.TestCase):
    def test_each_shape_is_cut_to_the_right_area(self):
        cube = [[x, y, z] for z in (0, 1) for x, y in ((0, 0), (1, 0), (1, 1), (0, 1))]
        corners = np.array([range(8), [0, 1, 3, 4, 5, 7, -1, -1], [0, 1, 3, 4, -1, -1, -1, -1]])
        ones, shapes = np.ones(3), np.array([9, 8, 6])
        mesh = Mesh(3, np.zeros((3, 3)), ones, ones, np.array(cube, float), shapes, corners)
        for plane, areas in (
            ("z=0.5", [1, 0.5, 0.125]),
            ("x=0.25", [1, 0.75, 0.28125]),
            ("z=0", [1, 0.5, 0.5]),
            ("z=1", [1, 0.5, 0]),
        ):
            np.testing.assert_allclose(area(mesh.section(Plane.parse(plane)).polygons), areas)
        self.assertRaisesRegex(PoetError, "misses the mesh", mesh.section, Plane(2, 1.5))
        self.assertRaisesRegex(PoetError, "written like", Plane.parse, "w=1")


class Tools(unittest.TestCase):
    @classmethod
    def setUpClass(cls):
        scratch = tempfile.TemporaryDirectory()
        cls.addClassCleanup(scratch.cleanup)
        cls.folder = Path(scratch.name)
        for dimension, more in ((1, []), (2, []), (3, ["Mesh/grid/nz=3"])):
            base, mesh = (
                f"Outputs/file_base={cls.folder}/{dimension}d",
                f"Mesh/grid/dim={dimension}",
            )
            point = "ReactiveTransport/Observations/probe/point='2.5 0 0'"
            app.run("-i", str(INPUT), base, mesh, point, *more, ranks=1)
        cls.line, cls.flat, cls.solid = (Run(cls.folder / f"{d}d") for d in (1, 2, 3))

    def table(self, rows, header="step,x,y,K,Na"):
        path = self.folder / "reference.csv"
        lines = [header] + [",".join(map(str, row)) for row in rows]
        path.write_bytes(b"\xef\xbb\xbf" + "\r\n".join(lines).encode())
        return path

    def test_the_error_is_the_largest_scaled_root_mean_square(self):
        run = self.flat
        k, na = run.field("K", 2), run.field("Na", 2)
        rows = np.column_stack([np.full(12, 2), run.centroid[:, :2], k, na])
        rows[7, 3] -= 0.3 * k.max()
        rows[4, 4] -= 0.003 * na.max()
        result = compare(run, self.table(rows[::-1]))
        self.assertAlmostEqual(result.error, 0.3 / 12**0.5)
        self.assertAlmostEqual(result.paper_error, 0.03 / 12**0.5)
        self.assertAlmostEqual(result.worst_cell.error, 0.3)
        self.assertEqual((result.field, result.step, result.worst_cell.cell), ("K", 2, 7))

        status, text = command("compare", run.base, self.table(rows), "--json")
        self.assertEqual((status, json.loads(text)["error"]), (0, result.error))
        self.assertEqual(command("compare", run.base, self.table(rows), "--max-error=0.08")[0], 1)
        rows[0, 4] = np.nan
        self.assertEqual(compare(run, self.table(rows)).error, np.inf)

    def test_the_trace_error_is_relative_and_of_dissolved_totals(self):
        run = self.flat
        cl, ph = run.field("Cl", 2), run.field("pH", 2)
        rows = np.column_stack([np.full(12, 2), run.centroid[:, :2], cl, 2 * ph])
        rows[:, 3] /= 1 + np.arange(12) / 100
        table = self.table(rows, "step,x,y,Cl,pH")
        result = compare(run, table)
        self.assertAlmostEqual(result.trace_error, 0.95 * 0.11)
        self.assertEqual((result.trace_field, list(result.trace_by_field)), ("Cl", ["Cl"]))
        self.assertIn("trace error 1.045e-01  Cl", command("compare", run.base, table)[1])
        for limit, status in ((0.1, 1), (0.11, 0)):
            given = f"--max-trace-error={limit}"
            self.assertEqual(command("compare", run.base, table, given)[0], status)
        self.assertEqual(compare(run, table, fields=["pH"]).trace_field, None)

    def test_the_trace_error_spans_six_decades_and_has_no_floor(self):
        def trace_error(values, reference):
            run = Run(self.flat.base)
            run.field = lambda name, step: np.array(values)
            rows = np.column_stack([np.full(12, 2), run.centroid[:, :2], reference])
            return compare(run, self.table(rows, "step,x,y,K")).trace_error

        self.assertAlmostEqual(trace_error([1e-15] + [4e-21] * 11, [1e-15] + [2e-21] * 11), 1)
        self.assertEqual(trace_error([1e-15] + [4e-21] * 11, [1e-15] + [5e-22] * 11), 0)
        self.assertEqual(trace_error([0.0] * 12, [0.0] * 12), 0)
        self.assertEqual(trace_error([np.nan] + [1.0] * 11, [1.0] * 12), np.inf)

    def test_runs_are_compared_in_totals_solids_and_ph(self):
        result = compare(self.flat, self.flat.base + ".xmf")
        self.assertEqual(result.error, 0)
        self.assertEqual(set(result.by_field), {"C", "Ca", "Cl", "K", "Na", "pH", "Calcite"})

    def test_what_cannot_be_compared_is_refused(self):
        for rows, header, message in (
            ([[3, 0.5, 0.25, 0]], "step,x,y,K", "no snapshot at the reference's step 3"),
            ([[2, 0.6, 0.25, 0]], "step,x,y,K", "no single cell"),
            ([[2, 0.5, 0]], "step,x,K", "no single cell"),
            ([[2, 0.5, 0.25, 0]], "step,x,y,Mg", "no field 'Mg'"),
            ([[2, 0.5, "?", 0]], "step,x,y,K", "reference.csv:2"),
            ([], "step,x,y,K", "needs rows"),
        ):
            self.assertRaisesRegex(PoetError, message, compare, self.flat, self.table(rows, header))
        self.assertRaisesRegex(PoetError, "12 cells against 6", compare, self.flat, self.line)
        self.assertRaisesRegex(PoetError, "There is no run", Run, self.folder / "none")

    def test_a_run_opens_as_xarray_data(self):
        for run, dimensions in ((self.line, "x"), (self.flat, "yx"), (self.solid, "zyx")):
            data = open_run(run.base)
            self.assertEqual(data.K.dims, ("time", *dimensions))
            self.assertEqual((data.K.units, data.x.units), ("mol/L", "m"))
            np.testing.assert_array_equal(data.K.sel(time=2e4).values.ravel(), run.field("K", 2))
            np.testing.assert_array_equal(data.probe_K, run.series["probe_K"])

    def test_pictures_show_the_values_with_their_units(self):
        profile = FieldPlotter(self.line, ["K"]).draw([2, 4]).axes[0]
        np.testing.assert_array_equal(profile.lines[1].get_ydata(), self.line.field("K", 4))
        self.assertEqual((profile.get_xlabel(), profile.get_ylabel()), ("x (m)", "K (mol/L)"))

        cut, bar = FieldPlotter(self.solid, ["K"], plane=Plane(1, 0.1)).draw([2]).axes
        shown = self.solid.field("K", 2)[self.solid.centroid[:, 1] < 0.5]
        np.testing.assert_array_equal(cut.collections[0].get_array(), shown)
        self.assertEqual((cut.get_ylabel(), bar.get_ylabel()), ("z (m)", "K (mol/L)"))

        curve = curves.breakthrough(self.flat, ["probe_K"]).axes[0].lines[0]
        np.testing.assert_allclose(curve.get_ydata(), [0, 0, 0, 2e-3, 2e-3, 2e-3], atol=1e-5)
        bars = curves.performance(self.flat).axes[1].patches
        self.assertEqual(bars[2].get_width(), self.flat.report["seconds"]["chemistry"])

    def test_names_stay_text(self):
        picture = self.folder / "picture.png"
        self.assertEqual(command("plot", self.flat.base, PUNCHED, "--log", "-o", picture)[0], 0)
        self.assertTrue(picture.read_bytes().startswith(b"\x89PNG"))
        status, text = command("plot", self.flat.base, "Mg")
        self.assertEqual(status, 1)
        self.assertIn("no field 'Mg'", text)

    def test_the_watcher_draws_what_appears_and_ends_with_page_and_movie(self):
        live = self.folder / "live"
        live.mkdir()
        name = "-<i>$(a);b"
        for path in self.folder.glob("1d_*.h5"):
            shutil.copy(path, live / path.name.replace("1d", name))
        index, whole = live / f"{name}.xmf", Path(self.line.base + ".xmf").read_text()
        index.write_text(whole[: whole.index('<Grid Name="step_2"')] + "</Grid></Domain></Xdmf>")

        written = watch(live / name, live / name, lambda run: FieldPlotter(run, ["K"]), pause=0.01)
        self.assertEqual(next(written).name, "000000.png")
        index.write_text(whole)
        report = self.line.report | {"warnings": {"<script>x</script>": 1}}
        (live / f"{name}_report.json").write_text(json.dumps(report))
        names = [path.name for path in written]
        self.assertEqual(names[:4], ["000002.png", "000004.png", "000005.png", "index.html"])

        page = (live / name / "index.html").read_text()
        self.assertEqual(page.count('src="data:image/png'), page.count("src="))
        self.assertEqual((page.count("<script>"), page.count("<i>")), (1, 0))
        if shutil.which("ffprobe"):
            count = [
                "ffprobe",
                "-v",
                "error",
                "-show_entries",
                "stream=nb_frames",
                "-of",
                "csv=p=0",
            ]
            frames = subprocess.check_output([*count, live / name / "movie.mp4"], text=True)
            self.assertEqual(frames.strip(), "4")

    def test_the_watcher_gives_up_on_a_run_that_never_comes(self):
        status, text = command("watch", self.folder / "none", "--patience=0.02", "--pause=0.01")
        self.assertEqual(status, 1)
        self.assertIn("No new snapshot", text)
