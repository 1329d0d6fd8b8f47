"""Axisymmetric meshes, in whichever host is built, against closed forms."""

import tempfile
import unittest
from pathlib import Path

import numpy as np
from numpy.testing import assert_allclose
from scipy.special import gammaincc

from harness.app import run
from poet_tools import Run

RATE, POROSITY, HEIGHT, TIME = 1e-3, 0.25, 2, 4e4
# Pa for each unit of ln r, by Thiem
SLOPE = RATE * 1e-3 / (2 * np.pi * 1e-11 * HEIGHT)
RT = "ReactiveTransport/"


def triangles(cells):
    """The section from 6.1 m to 10.1 m as a Gmsh file, with this many squares along the radius."""
    number = 1 + np.arange((cells + 1) * (cells // 2 + 1)).reshape(cells + 1, -1)
    size = 4 / cells
    nodes = [f"{n} {6.1 + i * size} {j * size} 0" for (i, j), n in np.ndenumerate(number)]
    elements = []
    for group, side in ((1, number[0]), (2, number[-1])):
        elements += [f"1 2 {group} {group} {a} {a + 1}" for a in side[:-1]]
    for a, b in zip(number[:-1, :-1].flat, number[1:, :-1].flat, strict=True):
        elements += [f"2 2 3 3 {a} {b} {b + 1}", f"2 2 3 3 {a} {b + 1} {a + 1}"]
    sections = {
        "PhysicalNames": ['1 1 "left"', '1 2 "right"', '2 3 "sand"'],
        "Nodes": nodes,
        "Elements": [f"{n} {element}" for n, element in enumerate(elements, 1)],
    }
    lines = ["$MeshFormat", "2.2 0 8", "$EndMeshFormat"]
    for name, rows in sections.items():
        lines += [f"${name}", str(len(rows)), *rows, f"$End{name}"]
    return "\n".join(lines) + "\n"


class Radial(unittest.TestCase):
    def setUp(self):
        folder = tempfile.TemporaryDirectory()
        self.addCleanup(folder.cleanup)
        self.base = Path(folder.name) / "run"

    def start(self, *settings, **options):
        well = Path(__file__).with_name("well.i")
        return run("-i", well, f"Outputs/file_base={self.base}", *settings, **options)

    def simulate(self, *settings, ranks=1):
        self.start(*settings, ranks=ranks)
        result = Run(self.base)
        self.assertLess(max(result.report["mass_balance"].values()), 1e-10)
        return result

    def test_the_pressure_is_thiems_and_the_front_holds_the_injected_volume(self):
        result = self.simulate(ranks=2)
        radius, bromide = result.centroid[:, 0], result.field("Br")
        assert_allclose(result.field("pressure") - 1e5, SLOPE * np.log(10.1 / radius), rtol=1e-8)
        front = np.sqrt(0.1**2 + RATE * TIME / (np.pi * HEIGHT * POROSITY))
        assert_allclose(np.interp(-0.5, -bromide / bromide[0], radius), front, rtol=0.005)

    def test_a_diffusing_front_from_a_line_source_has_its_similarity_solution(self):
        """c / c0 = Q(v, r^2 / 4 D t), with v = rate / (4 pi height porosity D)."""
        diffusion = 1e-5
        result = self.simulate(
            "Mesh/grid/xmin=0",
            f"{RT}Transport/diffusion={diffusion}",
            f"{RT}Transport/scheme=tvd",
            "Executioner/dt=1000",
            "Executioner/num_steps=40",
        )
        order = RATE / (4 * np.pi * HEIGHT * POROSITY * diffusion)
        exact = gammaincc(order, result.centroid[:, 0] ** 2 / (4 * diffusion * TIME))
        bromide = result.field("Br")
        assert_allclose(bromide / bromide[0], exact, atol=0.01)

    def test_the_axis_may_be_x(self):
        turned = ["nx=1", "xmin=0", "xmax=2", "ny=20", "ymin=0.1", "ymax=10.1"]
        result = self.simulate(
            "Mesh/rz_coord_axis=X",
            *(f"Mesh/grid/{line}" for line in turned),
            f"{RT}Boundaries/well/boundary=bottom",
            f"{RT}Boundaries/far/boundary=top",
        )
        exact = SLOPE * np.log(10.1 / result.centroid[:, 1])
        assert_allclose(result.field("pressure") - 1e5, exact, rtol=1e-8)

    def test_flow_on_triangles_converges(self):
        errors = []
        for cells in (4, 8, 16):
            file = self.base.with_name("triangles.msh")
            file.write_text(triangles(cells))
            result = self.simulate("Mesh/inactive=grid", f"Mesh/file={file}")
            exact = SLOPE * np.log(10.1 / result.centroid[:, 0])
            errors.append(np.abs(result.field("pressure") - 1e5 - exact).max() / exact.max())
        self.assertLess(errors[2], min(0.002, errors[0] / 8))

    def test_what_has_no_meaning_on_rings_is_refused(self):
        on_axis = ["Mesh/grid/xmin=0", f"{RT}Boundaries/well/fixed=true"]
        for settings, message in (
            (["Mesh/grid/xmin=-1"], "x, which is negative"),
            (["Mesh/grid/dim=3"], "one or two dimensions"),
            (["Mesh/grid/dim=1", "Mesh/rz_coord_axis=X"], "must lie along its radius, y"),
            ([f"{RT}Flow/gravity=-9.8 0 0"], "must point along the axis"),
            ([f"{RT}Recharge/rain/flux=-1e-9"], "is a section"),
            (on_axis, "lies on the axis"),
        ):
            with self.subTest(message):
                self.assertIn(message, self.start(*settings, expect_status=1).stderr)
