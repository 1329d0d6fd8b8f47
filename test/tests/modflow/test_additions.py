"""Mass loading, fixed cells and evaporation in POET's own flow, against closed forms."""

import math

import numpy as np
from modflow_case import BROMIDE, PoetCase
from numpy.testing import assert_allclose

from poet_tools.hit import input_text


class Additions(PoetCase):
    def write(self, cells, dt, steps, **blocks):
        """A column of cells of 1 m3, a quarter of it water."""
        mesh = {"type": "GeneratedMeshGenerator", "dim": 1, "nx": cells, "xmax": cells}
        rock = {"porosity": 0.25, "permeability": 1e-11, "solution": 1}
        chemistry = {"database": "phreeqc.dat", "input": "chemistry.pqi"}
        everything = {
            "Mesh": {"grid": mesh},
            "ReactiveTransport": {"Chemistry": chemistry, "Zones": {"rock": rock}, **blocks},
            "Executioner": {"type": "Transient", "dt": dt, "num_steps": steps},
            "Outputs": {"csv": True},
        }
        (self.folder / "input.i").write_text(input_text([], everything))

    def darcy(self, sources=None, **blocks):
        ends = {
            "in": {"boundary": "left", "flux": 1e-6, "solution": 1},
            "out": {"boundary": "right", "pressure": 0},
        }
        self.write(6, 1e6, 30, Flow={"model": "darcy"}, Boundaries=ends, Sources=sources, **blocks)

    def test_loading_adds_solutes_and_no_water(self):
        spill = {"type": "loading", "point": "2.5 0 0", "solution": 2}
        self.darcy({"spill": {**spill, "times": [0, 1e7], "rate": [5e-6, 3e-6]}})
        run = self.simulate("Observations/tap/source=out", ranks=2)
        assert_allclose(run.field("Br") / BROMIDE, [0, 0, 3, 3, 3, 3], 1e-4)
        assert_allclose(run.series["tap_Br"][-1], 3 * BROMIDE, 1e-4)
        entered = run.report["entered"]["spill"]
        assert_allclose([entered["water"], entered["Br"]], [0, 110e3 * BROMIDE], 1e-4)
        self.refused("needs a 'rate'", "Sources/spill/type=fixed", ranks=2)

    def test_fixed_cell_diffuses_as_the_error_function(self):
        pool = {"type": "fixed", "point": "20.5 0 0", "solution": 2}
        self.write(41, 1e5, 25, Transport={"diffusion": 4e-6}, Sources={"pool": pool})
        run = self.simulate(ranks=2)
        exact = [math.erfc(abs(cell - 20) / 2 / math.sqrt(10)) for cell in range(41)]
        assert_allclose(run.field("Br") / BROMIDE, exact, atol=3e-3)

    def test_fixed_cells_keep_their_water_against_the_rock(self):
        self.darcy({"pool": {"type": "fixed", "block": 0, "solution": 2}})
        run = self.simulate("Zones/rock/exchange=1")
        assert_allclose([run.field("Na"), run.field("K")], [[BROMIDE] * 6, [0] * 6], 1e-4)
        # The exchanger has drawn on the source for more than the water holds
        self.assertGreater(run.field("NaX").min(), 3 * BROMIDE)

    def test_negative_recharge_can_leave_the_solutes(self):
        self.darcy(Recharge={"sun": {"flux": -1e-7, "evaporates": True}})
        run = self.simulate("Boundaries/in/solution=2")
        assert_allclose(run.field("Br") / BROMIDE, 1 / np.linspace(0.9, 0.4, 6), 1e-4)
