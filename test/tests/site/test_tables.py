"""Tables with coordinates, and the limits of their values."""

import numpy as np
from numpy.testing import assert_array_equal
from site_case import SiteCase

ROCK = "Zones/rock/"
# Of the cells of a mesh of 4 m by 1.5 m, in its order
X, Y = (axis.ravel() for axis in np.meshgrid([0.5, 1.5, 2.5, 3.5], [0.25, 0.75, 1.25]))
POROSITY = np.arange(10, 22) / 100
SHUFFLED = np.random.default_rng(1).permutation(12)


class Tables(SiteCase):
    def setUp(self):
        super().setUp()
        rock = {"field_file": "rock.csv", "porosity_field": "phi", "solution": 1}
        mesh = {"dim": 2, "nx": 4, "ny": 3, "xmax": 4, "ymax": 1.5}
        self.write_input(mesh, 1, 1, Zones={"rock": rock})

    def table(self, columns, rows=SHUFFLED):
        columns = {**columns, "phi": POROSITY}
        lines = [",".join(str(values[row]) for values in columns.values()) for row in rows]
        (self.folder / "rock.csv").write_text("\n".join([",".join(columns), *lines]))

    def check(self, *settings, **options):
        assert_array_equal(self.simulate(*settings, **options).field("porosity"), POROSITY)

    def test_rows_are_matched_by_their_coordinates(self):
        self.table({"cell": np.arange(12), "Y (cm)": 100 * Y, "x": X + 0.3, "z": 50 + X})
        self.check(ranks=3)

    def test_a_column_of_cells_needs_one_coordinate(self):
        self.table({"x": np.arange(12) / 3 + 0.17})
        self.check("Mesh/grid/nx=12", "Mesh/grid/ny=1")

    def test_too_few_coordinates_must_agree_with_the_order(self):
        self.table({"x": X}, range(12))
        self.check()
        self.table({"x": X}, np.argsort(X, kind="stable"))
        self.refused("rock.csv:3: This row has x = 0.5, but stands in the place of cell 1")
        self.table({"x": X, "z": Y[::-1]}, range(12))
        self.refused("has a column z and none y")

    def test_each_cell_needs_one_row(self):
        self.table({"x": X, "y": Y}, [*range(12), 5])
        self.refused("rock.csv:14: .* lies in cell 5, as does that of line 7", ranks=2)
        self.table({"x": X, "y": Y}, range(11))
        self.refused(r"No row has coordinates within cell 11 at \(3.5, 1.25")
        self.table({"x": 100 * X, "y": Y}, range(12))
        self.refused(r"rock.csv:2: The point \(50, 0.25, 0\) lies outside the mesh")

    def test_a_permeability_has_the_same_limits_in_a_zone_and_in_a_field(self):
        self.table({"k": np.full(12, 250)})
        for setting in ("permeability=250", "permeability_field=k"):
            self.refused(r"is 250.* must be in m\^2, at least 0 and below 1", ROCK + setting)
        self.refused("with its 'anisotropy'", ROCK + "permeability=0.1", ROCK + "anisotropy=1 20 1")

    def test_zero_means_the_same_in_a_zone_and_in_a_field(self):
        """The right half has no pores, or lets nothing through."""
        mesh = {"dim": 1, "nx": 4, "xmax": 4}
        half = ["type=SubdomainBoundingBoxGenerator", "input=grid", "block_id=1"]
        half += ["bottom_left=2 -1 -1", "top_right=5 1 1"]
        rock = {"porosity": 0.2, "permeability": 1e-12, "solution": 1}
        (self.folder / "rock.csv").write_text("zero\n0\n0\n0\n0\n")
        for name, porosity in (("porosity", 0), ("permeability", 0.2)):
            rest = {key: value for key, value in rock.items() if key != name}
            for given in ({name: 0}, {f"{name}_field": "zero", "field_file": "rock.csv"}):
                self.write_input(
                    mesh,
                    1,
                    1,
                    Zones={"rock": {**rock, "block": 0}, "seal": {**rest, **given, "block": 1}},
                    Flow={"model": "darcy"},
                    Boundaries={
                        "left": {"boundary": "left", "pressure": 2e5, "solution": 1},
                        "right": {"boundary": "right", "pressure": 1e5},
                    },
                )
                run = self.simulate(*(f"Mesh/half/{line}" for line in half))
                assert_array_equal(run.field("porosity"), [0.2, 0.2, porosity, porosity])
                assert_array_equal(run.field("pressure")[:2], 2e5)
