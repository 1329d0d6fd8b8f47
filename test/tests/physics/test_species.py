"""Diffusion by species against closed forms."""

import numpy as np
from physics_case import PhysicsCase, erfc

from poet_tools.gmsh import mesh_text

SODIUM, CHLORIDE = 1.2e-9, 2.4e-9
SALT = 2 * SODIUM * CHLORIDE / (SODIUM + CHLORIDE)
# So dilute that activities are concentrations, and yet far above the water's own ions
DILUTE = f"""
SOLUTION_SPECIES; Na+ = Na+; -dw {SODIUM} 300; Cl- = Cl-; -dw {CHLORIDE} 300
SOLUTION 1; temp {{0}}; pH 7 charge; Na 0.02; Cl 0.02
SOLUTION 2; temp {{0}}; pH 7 charge; Na 0.06; Cl 0.06
"""
MIXED = """
SOLUTION 1; pH 7 charge; pe 13 O2(g) -0.7; Na 100; Cl 100; Al 0.001
SOLUTION 2; pH 1.5 charge; pe 18 O2(g) -0.7; S(6) 20; Zn 1e-6; Fe 1
END
EQUILIBRIUM_PHASES 1; Calcite 0 0.01
SELECTED_OUTPUT; -reset false; -charge_balance
"""
BY_SPECIES = {"diffusion_model": "by_species", "diffusion": 1e-9}
HELD = {"end": {"boundary": "left", "solution": 2, "fixed": True}}


class Species(PhysicsCase):
    def salt(self, cells, dt, steps, celsius=25, **transport):
        self.write_model(
            DILUTE.format(celsius),
            {"dim": 1, "nx": cells},
            dt,
            steps,
            Zones={"clay": {"porosity": 0.25, "solution": 1}},
            Boundaries=HELD,
            Transport=BY_SPECIES | transport,
        )

    def assert_erfc(self, run, coefficient, limit, start=0):
        exact = erfc((run.centroid[:, 0] - start) / np.sqrt(4 * coefficient * run.report["time"]))
        for name in ("Na", "Cl"):
            found = (run.field(name) / run.field(name, 0) - 1) / 2
            self.assertLess(abs(found - exact).max(), limit)
        self.assert_balanced(run)

    def test_a_salt_diffuses_as_nernst_and_hartley_say_at_short_and_long_steps(self):
        for cells, steps in ((30, 40), (200, 1)):
            self.salt(cells, 4e7 / steps, steps, porosity_exponent=1)
            self.assert_erfc(self.simulate(), 0.25 * SALT, 0.01)

    def test_a_fixed_cell_holds_its_solution_within_a_long_step(self):
        self.salt(200, 1e7, 1)
        pool = [f"Sources/pool/{s}" for s in ("type=fixed", "point=0.001 0 0", "solution=2")]
        run = self.simulate("Boundaries/end/fixed=false", *pool, ranks=2)
        self.assert_erfc(run, SALT, 0.01, start=0.0025)

    def test_coefficients_follow_the_viscosity_and_their_own_temperature_term(self):
        self.salt(40, 2e6, 4, celsius=50)
        factor = 0.8900 / 0.5465 * np.exp(300 / 323.15 - 300 / 298.15)
        self.assert_erfc(self.simulate(), factor * SALT, 0.01)

    def test_skewed_triangles_give_the_profile_of_a_column(self):
        self.salt(1, 5e6, 2)
        count, rows = 20, 4
        shift = [0.35 * (-1) ** j for j in range(rows + 1)]
        points = [
            ((i + shift[j] * (0 < i < count)) / count, j / count, 0)
            for j in range(rows + 1)
            for i in range(count + 1)
        ]
        corners = [j * (count + 1) + i for j in range(rows) for i in range(count)]
        cells = [(2, "clay", [a, a + 1, a + count + 2]) for a in corners]
        cells += [(2, "clay", [a, a + count + 2, a + count + 1]) for a in corners]
        cells += [(1, "left", [a, a + count + 1]) for a in corners[::count]]
        (self.folder / "mesh.msh").write_text(mesh_text(points, cells))
        mesh = ("Mesh/active=file", "Mesh/file/type=FileMeshGenerator", "Mesh/file/file=mesh.msh")
        self.assert_erfc(self.simulate(*mesh, ranks=2), SALT, 0.02)

    def test_an_acid_attacks_a_brine_with_no_current_and_nothing_negative(self):
        for dt, zone in ((2e4, {"equilibrium_phases": 1}), (1e7, {})):
            self.write_model(
                MIXED if zone else MIXED.replace("EQUILIBRIUM_PHASES 1; Calcite 0 0.01", ""),
                {"dim": 1, "nx": 12, "xmax": 0.12},
                dt,
                4,
                Zones={"clay": {"porosity": 0.3, "solution": 1, **zone}},
                Boundaries=HELD,
                Transport=BY_SPECIES,
                Cache={"mode": "equations"},
            )
            run = self.assert_recovers() if zone else self.simulate()
            self.assert_balanced(run)
            self.assertLess(abs(run.field("charge") - run.field("charge", 0)).max(), 1e-12)
            self.assertGreater(run.field("Zn")[0], 1e-10)
            self.assertGreaterEqual(min(run.field(name).min() for name in ("Zn", "Fe", "Al")), 0)
            if zone:
                self.assert_same_on_three_ranks(run, ["Na", "Zn", "Calcite"])
        np.testing.assert_allclose(run.field("S"), run.field("S")[0], rtol=0.01)

    def test_refuses_a_coefficient_that_is_missing_or_has_no_meaning(self):
        self.salt(4, 1, 1)
        self.refused("needs a 'diffusion'", "Transport/diffusion=0", ranks=2)
        self.refused("'porosity_exponent'", "Zones/clay/diffusion=1e-10")
