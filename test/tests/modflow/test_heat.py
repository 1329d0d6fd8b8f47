"""Heat models (GWE), converted and set beside MODFLOW's own temperatures."""

import numpy as np
from modflow_case import DAY, ModflowCase, column

from poet_tools.site import Site

ROCK = {"porosity": 0.2, "density_solid": 2650, "heat_capacity_solid": 800}
WARM = {"auxiliary": "TEMPERATURE"}


class Heat(ModflowCase):
    def add_heat(self, model, sources, start=10, conduction=None, **storage):
        heat = model.mf6.ModflowGwe(model.simulation, modelname="heat")
        model.solve(heat)
        model.add(model.kind, heat, length_units=model.units, **model.grid)
        model.add("ic", heat, strt=start)
        model.add("adv", heat)
        model.add("est", heat, **ROCK | storage)
        model.add("cnd", heat, **{"ktw": 0.6 * DAY, "kts": 3 * DAY, **(conduction or {})})
        model.add("ssm", heat, sources=[(name, "AUX", "TEMPERATURE") for name in sources])
        saved = [("TEMPERATURE", "LAST")]
        model.add("oc", heat, temperature_filerecord="heat.ucn", saverecord=saved)
        model.mf6.ModflowGwfgwe(
            model.simulation,
            exgtype="GWF6-GWE6",
            exgmnamea="flow",
            exgmnameb="heat",
            filename="heat.exg",
        )
        return heat

    def assert_as_gwe(self, result, within):
        from flopy.utils import HeadFile

        with HeadFile(self.folder / "mf6" / "heat.ucn", text="temperature") as file:
            theirs = np.ravel(file.get_alldata()[-1])[Site(result).nodes]
        wet = result.field("saturation") > 1e-6
        worst = abs(result.field("temperature") - theirs)[wet].max()
        self.assertLess(worst / np.ptp(theirs[wet]), within)
        self.assertLess(result.report["energy_balance"], 1e-10)

    def test_wells_fixed_cells_and_heaters_in_uneven_rock_beside_a_solute(self):
        grid = {**column(14), "nlay": 2, "nrow": 3, "botm": [5, 0]}
        model = self.model((300, 150), (300, 150)).aquifer(grid, 20)
        both = {"auxiliary": ["SALT", "TEMPERATURE"]}
        ends = [((0, r, c), head, 0, 8) for r in range(3) for c, head in ((0, 20.5), (13, 20))]
        model.boundary("chd", "sides", ends, **both)
        wells = {0: [((1, 1, 2), 10, 1, 50)], 1: [((1, 1, 2), 10, 1, 30)]}
        model.boundary("wel", "wells", wells, **both)
        model.transport(sources=[("wells", "AUX", "SALT")], porosity=0.15)
        conduction = {"kts": [2 * DAY, 6 * DAY], "alh": [5, 2], "ath1": 1, "xt3d_off": True}
        heat = self.add_heat(model, ["sides", "wells"], [10, 14], conduction, porosity=[0.2, 0.3])
        model.add("ctp", heat, stress_period_data=[((0, 0, 7), 2), ((0, 0, 8), 25)])
        power = [((1, 2, 10), 2000 * DAY), ((0, 2, 5), -1500 * DAY)]
        model.add("esl", heat, stress_period_data=power)
        model.run()
        self.assertNotIn("Not carried over", self.convert(with_solutes=True))
        result = self.simulate("Transport/cross_dispersion=false", ranks=2)
        self.assert_as_gwe(result, 0.01)
        self.assert_as_gwt(result, 0.03)
        entered = sum(v["heat"] for k, v in result.report["entered"].items() if "esl" in k)
        self.assertAlmostEqual(entered / (500 * 600 * DAY), 1, 9)

    def test_feet_other_units_of_energy_and_a_water_table_that_falls(self):
        model = self.model((200, 100), units="feet")
        model.aquifer({**column(12), "nlay": 2, "botm": [5, 0]}, 6, icelltype=1)
        model.flow.name_file.newtonoptions = "NEWTON"
        model.storage(0.2)
        model.boundary("chd", "sides", [((1, 0, 0), 4.5, 10), ((1, 0, 11), 4, 10)], **WARM)
        model.boundary("rch", "rain", [((0, 0, c), 0.01, 30) for c in range(2, 6)], **WARM)
        model.boundary("evt", "plants", [((1, 0, 8), 6, 0.005, 5)])
        pounds = {"density_water": 62.4, "heat_capacity_water": 1, "density_solid": 165}
        self.add_heat(
            model, ["sides", "rain"], 10, {"ktw": 0, "kts": 0}, heat_capacity_solid=0.2, **pounds
        )
        model.run()
        self.convert()
        self.assert_as_gwe(self.simulate(), 0.01)

    def test_names_heat_that_it_cannot_take(self):
        model = self.model().aquifer(column(3), 20)
        model.boundary("chd", "sides", [((0, 0, 0), 21, 300), ((0, 0, 2), 20, 300)], **WARM)
        self.add_heat(model, ["sides"], 283)
        model.run()
        self.assertRegex(self.convert(), "Not carried over: The heat .* not in degrees Celsius")
        self.assertNotIn("temperature", self.simulate().fields)
        for file in ("flow.nam", "heat.ssm"):
            path = self.folder / "mf6" / file
            path.write_text(
                path.read_text().replace(" sides\n", " ends\n").replace("sides ", "ends ")
            )
        model.simulation.run_simulation(silent=True)
        self.assertIn("FloPy takes the name 'ends'", self.convert())
