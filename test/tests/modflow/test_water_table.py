"""The wet part of a cell, and what a moving water table does to water, solutes and rock."""

import numpy as np
from modflow_case import BROMIDE, DAY, ModflowCase, column
from numpy.testing import assert_allclose

TRACER = "Sources/in/solution=2"


class WaterTable(ModflowCase):
    def basin(self, rates, sy, head=2, days=20, **options):
        """One closed cell of 100 m2, with a well whose m3/d change from period to period."""
        model = self.model(*[(days, 4)] * len(rates)).aquifer(
            column(1), head, icelltype=1, **options
        )
        model.storage(sy)
        model.boundary("wel", "in", {k: [((0, 0, 0), rate)] for k, rate in enumerate(rates)})
        return model.run()

    def test_saturation_follows_the_yield_between_saved_heads(self):
        self.basin([5], 0.25, head=3, heads="LAST")
        self.convert(porosity=0.25)
        run = self.simulate(TRACER)
        assert_allclose(
            [run.field("saturation", s)[0] for s in run.steps], np.linspace(0.3, 0.7, 11)
        )
        assert_allclose(run.field("Br"), BROMIDE * 100 / 175, 1e-4)

    def test_rising_table_meets_fresh_rock(self):
        self.basin([3.5], 0.1, head=1)
        self.convert(porosity=0.4)
        rock = ("Zones/aquifer/equilibrium_phases=1", "Zones/aquifer/exchange=1")
        for more, litres in (((), 1), (("Zones/aquifer/amounts=per_litre_of_rock",), 0.4)):
            run = self.simulate(TRACER, *rock, *more, "Executioner/dt=432000")
            assert_allclose(run.field("saturation"), 0.8)
            for step in run.steps:
                assert_allclose(run.field("Quartz", step), 2 / litres, 1e-4)
                assert_allclose(
                    run.field("KX", step) + run.field("NaX", step), 0.004 / litres, 1e-4
                )
            # 70 m3 from the well, in 320 m3 of pores
            stored = run.series["stored_Br"][-1]
            assert_allclose([stored, 320e3 * run.field("Br")[0]], 70e3 * BROMIDE, 1e-4)

    def test_falling_table_leaves_moisture_and_rock_which_a_rising_one_takes_back(self):
        self.basin([-3, 3], 0.1, head=9)
        self.convert(porosity=0.3)
        salty = ("Zones/aquifer/solution=2", "Zones/aquifer/exchange=1", "Outputs/checkpoint=true")
        run = self.simulate(*salty)
        low = np.searchsorted(run.series["time"], 20 * DAY - 1)
        # Of the 180 m3 that fell dry, the well took 60
        assert_allclose(run.series["drained_water"][[low, -1]], [120, 0], atol=1e-6)
        assert_allclose(run.series["drained_Br"][low], 120e3 * BROMIDE, 1e-4)
        on_rock = 1e3 * (180 * run.field("NaX", 0)[0] + 120 * run.field("Na", 0)[0])
        assert_allclose(run.series["drained_Na"][low], on_rock, 1e-5)
        assert_allclose(run.field("Br"), BROMIDE * 210 / 270, 1e-4)
        assert_allclose(run.report["budget"]["sources"]["water_table"]["in"]["Br"], 0, atol=1e-6)

        self.start(*salty, "--test-checkpoint-half-transient", "Outputs/file_base=halves")
        again = self.simulate(*salty, "--recover", base="halves")
        for name in ("Br", "NaX"):
            np.testing.assert_array_equal(again.field(name), run.field(name))

    def test_heat_and_a_new_run_keep_what_has_drained(self):
        self.basin([-3, 3], 0.1, head=9)
        self.convert(porosity=0.3)
        heat = (
            "Heat/model=transport",
            "Heat/solid_heat_capacity=2e6",
            "Heat/thermal_conductivity=2",
        )
        half = (f"Executioner/end_time={20 * DAY}", "Outputs/checkpoint=true")
        first = self.simulate("Zones/aquifer/solution=2", *heat, *half, base="first")
        self.assertLess(first.report["energy_balance"], 1e-10)
        run = self.simulate("Checkpoints/start_from=first", f"Executioner/start_time={20 * DAY}")
        assert_allclose(run.field("Br"), BROMIDE * 210 / 270, 1e-4)

    def test_low_specific_yield_fills_the_cell_as_in_gwt(self):
        model = self.model((300, 20), (150, 150)).aquifer(column(3), 2, icelltype=1)
        model.storage(0.08, 1e-6)
        model.boundary("ghb", "lake", [((0, 0, 2), 13, 8, 0)], auxiliary="c")
        model.boundary("wel", "in", {1: [((0, 0, 0), 2, 1)]}, auxiliary="c")
        model.transport(sources=[("in", "AUX", "c")], porosity=0.32)
        model.run()
        self.convert()
        run = self.simulate(TRACER, f"Executioner/dt={DAY}")
        assert_allclose(run.field("saturation"), 1)
        self.assert_as_gwt(run, 0.01, element="Br", scale=BROMIDE)

    def test_steady_periods_have_their_own_water_table(self):
        model = self.model((0, 1), (1e-3, 1), (60, 1)).aquifer(column(2), 3, icelltype=1, k=1e4)
        model.boundary("chd", "out", {k: [((0, 0, 1), head)] for k, head in enumerate((5, 3, 7))})
        model.boundary("wel", "in", [((0, 0, 0), 3)])
        model.run()
        self.convert()
        run = self.simulate(TRACER)
        assert_allclose(
            [run.field("saturation", 0), run.field("saturation")], [[0.3] * 2, [0.7] * 2], 1e-3
        )
        assert_allclose(run.field("Br")[0], BROMIDE * (1 - np.exp(-180 / 210)), 5e-3)

    def test_thickstrt(self):
        model = self.model().aquifer(column(2), 4, icelltype=-1, thickstrt=True)
        model.boundary("chd", "out", [((0, 0, 1), 9)])
        model.boundary("wel", "in", [((0, 0, 0), 1)])
        model.run()
        self.convert()
        run = self.simulate(TRACER)
        assert_allclose(run.field("saturation"), 0.4)
        assert_allclose(run.field("Br")[0], BROMIDE * (1 - np.exp(-100 / 120)), 5e-3)

    def test_only_wet_rock_retards(self):
        model = self.model((150, 1)).aquifer(column(30, top=20), 4, icelltype=1, k=1e5)
        model.boundary("chd", "out", [((0, 0, 29), 4)])
        model.boundary("wel", "in", [((0, 0, 0), 12, 1)], auxiliary="c")
        model.transport(
            sources=[("in", "AUX", "c")],
            porosity=0.2,
            sorption="linear",
            bulk_density=2000,
            distcoef=2e-4,
        )
        model.run()
        self.convert(with_solutes=True)
        # 1.5 m/d in a fifth of the cell, and R = 3
        assert_allclose(10 * self.simulate().field("Tracer").sum() / 1e-4, 75, 2e-3)

    def test_recharge_passes_dry_cells_which_wet_and_dry_again(self):
        grid = {**column(4, top=20), "nlay": 3, "botm": [14, 10, 0]}
        model = self.model(*[(60, 6)] * 3, newtonoptions="newton").aquifer(grid, 8, icelltype=1)
        model.storage(0.15, 1e-5)
        model.boundary("rch", "in", [((0, 0, k), 0.02) for k in range(4)])
        model.boundary("ghb", "lake", {k: [((2, 0, 3), h, 50)] for k, h in enumerate((8, 12, 7))})
        model.run()
        self.convert()
        settings = (
            TRACER,
            "Zones/aquifer/exchange=1",
            "Executioner/dt=864000",
            "Snapshots/interval=6",
        )
        run = self.simulate(*settings, ranks=3)
        middle = np.array([run.field("saturation", step)[4] for step in run.steps])
        np.testing.assert_array_equal(middle > 0.1, [False, False, True, False])
        # None waits above the table, and the dry rock has not reacted
        assert_allclose(run.field("Br")[:4], BROMIDE, 1e-4)
        assert_allclose(run.field("KX")[:4], run.field("KX", 0)[:4], 1e-12)
        first = np.searchsorted(run.series["time"], 60 * DAY - 1)
        self.assertEqual(run.series["drained_Br"][first], 0)
        alone = self.simulate(*settings, base="alone")
        for name in ("Br", "KX"):
            assert_allclose(alone.field(name), run.field(name), 1e-4, 1e-12)

    def test_tracer_is_as_in_gwt_where_a_layer_dries_and_wets(self):
        grid = {**column(4, top=20), "nlay": 2, "botm": [10, 0]}
        model = self.model(*[(90, 40)] * 2, newtonoptions="newton").aquifer(grid, 12, icelltype=1)
        model.storage(0.2)
        model.boundary("rch", "in", [((0, 0, k), 0.01, k % 2) for k in range(4)], auxiliary="c")
        model.boundary("ghb", "lake", {k: [((1, 0, 3), h, 6)] for k, h in enumerate((6, 13))})
        model.transport(sources=[("in", "AUX", "c")], porosity=0.2)
        model.run()
        self.convert(with_solutes=True)
        run = self.simulate()
        top = np.array([run.field("saturation", step)[:4] for step in run.steps])
        self.assertTrue((top.min(axis=0) < 1e-6).all() and (top[-1] > 0.1).all())
        self.assert_as_gwt(run, 0.03)

    def test_cells_that_fall_dry_and_rewet_without_newton(self):
        grid = {**column(3, top=20), "nlay": 2, "botm": [10, 0]}
        wetting = {"rewet_record": [("wetfct", 1, "iwetit", 1, "ihdwet", 0)], "wetdry": 0.1}
        model = self.model(*[(30, 1)] * 3).aquifer(grid, 15, icelltype=1, **wetting)
        model.boundary("chd", "out", {k: [((1, 0, 2), h)] for k, h in enumerate((15, 6, 13))})
        model.boundary("rch", "in", [((0, 0, 0), 0.01)])
        model.run()
        self.convert()
        run = self.simulate(
            TRACER, "Zones/aquifer/solution=2", "Executioner/dt=2592000", "Snapshots/interval=1"
        )
        top = [run.field("saturation", step)[2] for step in run.steps]
        assert_allclose(top, [0.5, 0.5, 0, 0.3], atol=1e-3)
        assert_allclose(run.field("Br"), run.field("Br", 0), 1e-10)
