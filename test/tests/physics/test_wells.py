"""Wells that reinject, and schedules that repeat."""

import numpy as np
from physics_case import PhysicsCase

WATERS = "SOLUTION 1; temp 80; Na 1; Cl 1\nSOLUTION 2; temp 80; Na 3; Br 3"
RATE = 1e-4


class Wells(PhysicsCase):
    def doublet(self, **injector):
        """A tracer fills the left half. No water passes the one open side."""
        zones = {
            name: {"block": block, "porosity": 0.2, "permeability": 1e-12, "solution": 2 - block}
            for block, name in enumerate(("left", "right"))
        }
        wells = {
            "producer": {"point": [2.5, 2.5, 0], "rate": -RATE},
            "injector": {"point": [9.5, 2.5, 0], "rate": RATE, "reinjects": "producer", **injector},
            "datum": {"point": [0.5, 0.5, 0], "pressure": 0, "solution": 1},
        }
        mesh = {"dim": 2, "nx": 12, "ny": 5, "xmax": 12, "ymax": 5}
        mesh["subdomain_ids"] = ([0] * 6 + [1] * 6) * 5
        heat = {"model": "transport", "solid_heat_capacity": 2e6, "thermal_conductivity": 2}
        self.write_model(
            WATERS, mesh, 3e4, 6, Zones=zones, Flow={"model": "darcy"}, Wells=wells, Heat=heat
        )

    def test_a_doublet_keeps_its_solutes_and_injects_at_its_temperature(self):
        self.doublet(temperature=30)
        local = ("Transport/substeps=local", "Transport/scheme=tvd", "Zones/left/porosity=0.03")
        for settings in ((), local):
            run = self.assert_recovers(*settings) if settings else self.simulate()
            self.assert_balanced(run)
            moles, entered = run.report["moles"]["Br"], run.report["entered"]
            self.assertAlmostEqual(moles["stored"] / moles["initial"], 1, 10)
            self.assertGreater(entered["injector"]["Br"], 0.5 * moles["initial"])
            self.assertAlmostEqual(entered["injector"]["heat"] / (RATE * 18e4 * 4.18e6), 30, 9)
        self.assert_same_on_three_ranks(run, ["Br", "temperature"], *local)

    def test_without_a_temperature_the_pumped_heat_returns(self):
        self.doublet()
        run = self.simulate()
        np.testing.assert_allclose(run.field("temperature"), 80, rtol=1e-12)

    def test_its_own_solution_makes_up_for_what_is_not_pumped(self):
        self.doublet(solution=1)
        run = self.simulate(f"Wells/producer/rate={-RATE / 4}")
        entered = run.report["entered"]
        self.assertAlmostEqual(entered["injector"]["Br"] / entered["producer"]["Br"], -1, 10)
        own = entered["injector"]["Cl"] + entered["producer"]["Cl"]
        self.assertAlmostEqual(own / (0.75 * RATE * 18e4), 1, delta=0.04)

    def test_refuses_a_well_that_has_nothing_to_reinject(self):
        self.doublet()
        self.refused("no well 'other'", "Wells/injector/reinjects=other")
        self.refused("other wells than this one", "Wells/injector/reinjects=injector")
        self.refused("pump nothing", "Wells/producer/rate=0", ranks=2)

    def test_a_schedule_that_repeats_is_as_one_that_is_written_out(self):
        inlet = {"boundary": "left", "times": [-0.1, 0.2], "solution": [1, 2]}
        self.write_model(
            WATERS,
            {"dim": 1, "nx": 10},
            0.25,
            14,
            Zones={"rock": {"porosity": 0.5, "solution": 1}},
            Flow={"model": "uniform", "darcy_velocity": [0.1, 0, 0]},
            Boundaries={"inlet": inlet},
        )
        repeated = self.assert_recovers("Boundaries/inlet/repeat_every=0.7")
        times = " ".join(f"{0.7 * n - 0.1} {0.7 * n + 0.2}" for n in range(6))
        listed = self.simulate(
            f"Boundaries/inlet/times={times}", "Boundaries/inlet/solution=" + "1 2 " * 6
        )
        self.assertAlmostEqual(repeated.report["time"], listed.report["time"], 12)
        self.assertGreater(listed.report["time"], 2.1)
        np.testing.assert_allclose(repeated.field("Br"), listed.field("Br"), atol=1e-14)
        self.refused("cycle must be longer", "Boundaries/inlet/repeat_every=0.3")
