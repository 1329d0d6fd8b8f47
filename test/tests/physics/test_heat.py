"""Heat against closed forms, and what happens without it."""

import numpy as np
from physics_case import PhysicsCase, erfc

WATERS = """
SOLUTION 1; temp 10; pH 8 charge; Ca 1; C(4) 2.1
SOLUTION 2; temp 70; pH 8 charge; Ca 1; C(4) 2.1
SOLUTION 3; temp 10.9; Na 1; Cl 1
END
EQUILIBRIUM_PHASES 1; Calcite 0 0.01
SELECTED_OUTPUT; -reset false; -temperature
"""
WATER, SOLID, CONDUCTIVITY, POROSITY, FLUX = 4.18e6, 2e6, 2.0, 0.25, 2e-6
CAPACITY = POROSITY * WATER + (1 - POROSITY) * SOLID
HEAT = {"model": "transport", "solid_heat_capacity": SOLID, "thermal_conductivity": CONDUCTIVITY}


class Heat(PhysicsCase):
    def column(self, cells=20, dt=2e5, steps=6, inlet=None, **blocks):
        defaults = {
            "Zones": {"rock": {"porosity": POROSITY, "solution": 1}},
            "Flow": {"model": "uniform", "darcy_velocity": [FLUX, 0, 0]},
            "Boundaries": {"inlet": {"boundary": "left", "solution": 2, **(inlet or {})}},
            "Heat": HEAT,
        }
        self.write_model(
            WATERS, {"dim": 1, "nx": cells, "xmax": 20}, dt, steps, **defaults | blocks
        )

    def test_a_front_is_within_one_percent_of_ogata_and_banks(self):
        transport = {"scheme": "tvd", "longitudinal_dispersivity": 0.1}
        self.column(100, 2e4, 120, {"fixed_temperature": True}, Transport=transport)
        run = self.simulate()
        x, time = run.centroid[:, 0], 2.4e6
        speed, spread = FLUX * WATER / CAPACITY, (CONDUCTIVITY + 0.1 * FLUX * WATER) / CAPACITY
        width = np.sqrt(4 * spread * time)
        mirrored = np.exp(speed * x / spread) * erfc((x + speed * time) / width)
        exact = 10 + 30 * (erfc((x - speed * time) / width) + mirrored)
        self.assertLess(abs(run.field("temperature") - exact).max(), 0.01 * 60)
        self.assert_balanced(run)
        stored = CAPACITY * 0.2 * run.field("temperature").sum()
        self.assertAlmostEqual(run.report["heat"]["stored"] / stored, 1, 12)

    def test_zones_in_series_conduct_between_held_temperatures(self):
        zones = {
            "first": {"block": 0, "porosity": 0.2, "solution": 1},
            "second": {"block": 1, "porosity": 0.1, "solution": 1, "thermal_conductivity": 0.5},
        }
        held = {
            side: {"boundary": side, "temperature": value, "fixed_temperature": True}
            for side, value in (("left", -5), ("right", 45))
        }
        mesh = {"dim": 1, "nx": 4, "xmax": 4, "subdomain_ids": [0, 0, 1, 1]}
        self.write_model(WATERS, mesh, 1e10, 3, Zones=zones, Boundaries=held, Heat=HEAT)
        run = self.simulate()
        np.testing.assert_allclose(run.field("temperature"), [-2.5, 2.5, 15, 35], atol=1e-6)
        self.assertAlmostEqual(run.report["entered"]["right"]["heat"] / (10 * 3e10), 1, 2)
        self.assert_balanced(run)

    def test_chemistry_follows_the_temperature_in_every_mode(self):
        self.column(Zones={"rock": {"porosity": POROSITY, "solution": 1, "equilibrium_phases": 1}})
        run = self.assert_recovers()
        self.assert_same_on_three_ranks(run, ["temperature"])
        reference = self.simulate("Cache/mode=off", base="off")
        np.testing.assert_allclose(reference.field("temp"), run.field("temperature"), rtol=1e-12)
        self.assertGreater(np.ptp(run.field("temperature")), 30)
        for name in ("Ca", "Calcite", "pH"):
            np.testing.assert_allclose(run.field(name), reference.field(name), rtol=1e-3)

    def test_energy_balances_while_pores_close_and_water_is_stagnant(self):
        self.column(
            Zones={"rock": {"porosity": POROSITY, "solution": 1, "equilibrium_phases": 1}},
            Feedback={"minerals": "Calcite", "molar_volumes": 0.01},
            Stagnant={"matrix": {"porosity": 0.1, "exchange_rate": 1e-8, "solution": 1}},
            Coupling={"splitting": "second_order"},
        )
        run = self.simulate()
        self.assertGreater(np.ptp(run.field("porosity")), 1e-5)
        self.assert_balanced(run)
        initial = 20 * 10 * (CAPACITY + 0.1 * (WATER - SOLID))
        self.assertAlmostEqual(run.report["heat"]["initial"] / initial, 1, 12)

    def test_a_new_run_keeps_the_temperatures_of_a_table_or_of_an_earlier_run(self):
        (self.folder / "cells.csv").write_text("T\n" + "".join(f"{n}\n" for n in range(20, 40)))
        zone = {"porosity": POROSITY, "solution": 1, "field_file": "cells.csv"}
        self.column(Zones={"rock": {**zone, "temperature_field": "T"}})
        first = self.simulate("Outputs/checkpoint=true", base="first")
        np.testing.assert_array_equal(first.field("temperature", 0), range(20, 40))
        for model, name in (("transport", "temperature"), ("isothermal", "temp")):
            later = self.simulate("Checkpoints/start_from=first", f"Heat/model={model}", base=model)
            last = later.field(name, 0 if model == "transport" else None)
            np.testing.assert_allclose(last, first.field("temperature"), rtol=1e-12)

    def test_warm_inflow_is_refused_unless_the_input_speaks_of_heat(self):
        self.column(Heat={})
        both = r"70 C .* zone 'rock' at 10 C.*model = transport.*model = isothermal"
        self.refused(both, "--check-input", ranks=2)
        later = ("Boundaries/inlet/times=0 1e9", "Boundaries/inlet/solution=1 2")
        self.refused(both, "--check-input", *later)
        pool = [f"Sources/pool/{s}" for s in ("type=fixed", "point=5.5 0 0", "solution=2")]
        self.refused(both, "--check-input", "Boundaries/inlet/solution=1", *pool)
        np.testing.assert_array_equal(self.simulate("Heat/model=isothermal").field("temp"), 10)
        outlet = ("Boundaries/outlet/boundary=right", "Boundaries/outlet/solution=2")
        self.simulate("Boundaries/inlet/solution=3", *outlet)

    def test_refuses_what_would_have_no_effect_or_is_in_other_units(self):
        self.column()
        self.refused("needs 'model = transport'", "Heat/model=none")
        self.refused("density of the grains", "Heat/solid_heat_capacity=800")
        side = "Boundaries/end/boundary=right"
        self.refused("fixed_temperature = true", side, "Boundaries/end/temperature=5")
        self.refused("Give the 'temperature'", side, "Boundaries/end/fixed_temperature=true")
