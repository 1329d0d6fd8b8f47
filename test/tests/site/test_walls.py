"""Parts of a mesh that touch but share no nodes."""

from numpy.testing import assert_allclose
from site_case import SiteCase

from poet_tools.gmsh import mesh_text

FILE = ("Mesh/active=file", "Mesh/file/type=FileMeshGenerator", "Mesh/file/file=parts.msh")


class Walls(SiteCase):
    def setUp(self):
        super().setUp()
        self.write_input(
            {"dim": 1},
            100,
            1,
            Zones={"rock": {"porosity": 0.25, "permeability": 1e-12, "solution": 1}},
            Flow={"model": "darcy"},
            Boundaries={
                "in": {"boundary": "left", "pressure": 1e5, "solution": 2},
                "out": {"boundary": "right", "pressure": 0},
            },
        )

    def write_mesh(self, *boxes):
        """Each box is its least and greatest x and y. Equal corners of one part are one node."""
        nodes = {}
        elements = []
        for part, x0, x1, y0, y1 in boxes:
            corners = [(x0, y0), (x1, y0), (x1, y1), (x0, y1)]
            a, b, c, d = (nodes.setdefault((*xy, part), len(nodes)) for xy in corners)
            elements.append((2, part, [a, b, c, d]))
            elements.append((1, "left" if x0 == 0 else "seam", [d, a]))
            if x1 == 3:
                elements.append((1, "right", [b, c]))
        text = mesh_text([(x, y, 0) for x, y, _ in nodes], elements)
        (self.folder / "parts.msh").write_text(text)

    def test_merged_parts_pass_water_and_it_balances(self):
        self.write_mesh(("a", 0, 1, 0, 1), ("a", 1, 3, 0, 1))
        report = self.simulate(*FILE).report
        assert_allclose(report["entered"]["in"]["water"], 1e-9 * 1e5 / 3 * 100)
        self.assertLess(report["water_balance"], 1e-14)

    def test_doubled_nodes_are_refused(self):
        self.write_mesh(("a", 0, 1, 0, 1), ("b", 1 + 1e-7, 3, 0, 1))
        self.refused(r"Cells . and . touch at \(1, 0.5, 0\) but share no side", *FILE, ranks=2)

    def test_hanging_nodes_are_refused(self):
        self.write_mesh(("a", 0, 1, 0, 1), ("a", 1, 3, 0, 0.5), ("a", 1, 3, 0.5, 1))
        self.refused("doubled or hanging nodes", *FILE)

    def test_a_named_wall_is_closed(self):
        self.write_mesh(("a", 0, 1, 0, 1), ("b", 1, 3, 0, 1))
        run = self.simulate(*FILE, "Boundaries/wall/boundary=seam")
        assert_allclose(run.field("pressure"), [1e5, 0], atol=1e-6)

    def test_parts_with_a_gap_need_no_wall(self):
        self.write_mesh(("a", 0, 1, 0, 1), ("b", 1.01, 3, 0, 1))
        assert_allclose(self.simulate(*FILE).field("pressure"), [1e5, 0], atol=1e-6)
