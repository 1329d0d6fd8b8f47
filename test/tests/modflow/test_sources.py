"""Each package's water, evapotranspiration, routed water, and the results for a report."""

from modflow_case import BROMIDE, ModflowCase, column
from numpy.testing import assert_allclose

TRACER = "Sources/in/solution=2"


class Sources(ModflowCase):
    def strip(self, cells, *periods, **options):
        model = self.model(*periods).aquifer(column(cells), 12, **options)
        model.boundary("chd", "out", [((0, 0, cells - 1), 12)])
        return model

    def test_each_well_and_period_has_its_water(self):
        model = self.strip(4, (3000, 1), (3000, 1))
        wells = [[((0, 0, 0), 2, 8), ((0, 0, 2), 3, 0)], [((0, 0, 0), 2, 0), ((0, 0, 2), 3, 8)]]
        model.boundary("wel", "in", dict(enumerate(wells)), auxiliary="c")
        model.transport(sources=[("in", "AUX", "c")], porosity=0.15)
        model.run()
        self.assertIn("'in_2' is the water of 'in' with tracer = 0", self.convert())
        run = self.simulate(TRACER)
        assert_allclose(run.field("porosity"), 0.15)
        assert_allclose(run.field("Br", run.steps[5]) / BROMIDE, [1, 1, 0.4, 0.4], 1e-4)
        assert_allclose(run.field("Br") / BROMIDE, [0, 0, 0.6, 0.6], atol=1e-4)
        assert_allclose(run.report["budget"]["packages"]["in"]["in"]["water"], 30000)
        self.assertRegex(self.convert(transport=False), "porosity is 0.3.*'in' with C = 8")

    def test_concentrations_from_spc_files(self):
        model = self.strip(3, (200, 100), (200, 100))
        model.boundary("wel", "in", [((0, 0, 0), 1), ((0, 0, 1), 1)])
        model.add("rcha", pname="rain", recharge=0.005)
        files = {"fileinput": [("in", "in.spc"), ("rain", "rain.spc")]}
        tracer = model.transport(ssm=files, porosity=0.2, start=[0, 3, 1])
        listed = {0: [(0, "concentration", 5)], 1: [(1, "concentration", 2)]}
        model.mf6.ModflowUtlspc(tracer, maxbound=2, perioddata=listed, filename="in.spc")
        model.mf6.ModflowUtlspca(tracer, concentration={0: [[1, 7, 0]]}, filename="rain.spc")
        model.run()
        self.assertIn("STRT of the transport model tracer", self.convert())
        self.convert(with_solutes=True)
        self.assert_as_gwt(self.simulate("Executioner/dt=172800"), 0.01)

    def test_boundary_names_and_numbers_of_solutions(self):
        model = self.strip(4, (4000, 1))
        fields = [((0, 0, 0), 0.01, 2, "Farm"), ((0, 0, 2), 0.03, 1, "forest")]
        model.boundary("rch", "rain", fields, auxiliary="solution", boundnames=True)
        model.boundary("wel", "pump", [((0, 0, 2), -1.5)])
        model.run()
        self.convert()
        run = self.simulate()
        assert_allclose(run.field("Br") / BROMIDE, [1, 1, 0.25, 0.25], 1e-4)
        water = {name: own["water"] for name, own in run.report["entered"].items()}
        names = ("rain_farm", "rain_forest", "pump", "out", "other")
        assert_allclose([water[name] for name in names], [4000, 12000, -6000, -10000, 0])

    def test_evapotranspiration_leaves_the_solutes(self):
        model = self.strip(4, (30000, 1))
        model.boundary("wel", "in", [((0, 0, 0), 2)])
        model.boundary("evt", "trees", [((0, 0, k), 5, 0.005, 1) for k in (0, 1)])
        soil = [(0, (0, 0, 2), 1, -1, 0.01, 1, 0.05, 0.3, 0.05, 4)]
        thirst = [(0, 0, 0.0075, 2, 0.05, 0, 0, 0)]
        model.add("uzf", simulate_et=True, linear_gwet=True, packagedata=soil, perioddata=thirst)
        model.run()
        self.convert()
        run = self.simulate(TRACER)
        assert_allclose(run.field("Br") / BROMIDE, [2 / 1.5, 2, 8, 8], 1e-3)
        self.assertEqual(run.report["entered"]["trees"]["Br"], 0)

    def test_compaction_releases_the_cells_own_water(self):
        model = self.model((50, 5)).aquifer(column(2), 40)
        model.storage(0)
        beds = [(k, (0, 0, k), "nodelay", 40, 4, 1, 2e-2, 2e-2, 0.4, 1, 40) for k in (0, 1)]
        model.add(
            "csub",
            head_based=True,
            initial_preconsolidation_head=True,
            ninterbeds=2,
            cg_ske_cr=1e-5,
            cg_theta=0.3,
            packagedata=beds,
            pname="clay",
        )
        model.boundary("wel", "pump", [((0, 0, 0), -3)])
        model.run()
        self.convert()
        run = self.simulate("Zones/aquifer/solution=2")
        assert_allclose(run.field("Br"), run.field("Br", 0), 1e-10)
        assert_allclose(run.report["entered"]["clay"]["water"], 150)

    def two_aquifers(self):
        grid = {**column(3, top=20), "nlay": 2, "botm": [10, 0]}
        return self.model((1500, 1)).aquifer(grid, 25, k33=1e-12)

    def test_idle_well_passes_the_solutes_between_layers(self):
        model = self.two_aquifers()
        model.boundary("wel", "in", [((0, 0, 0), 6)])
        model.boundary("chd", "out", [((1, 0, 0), 25)])
        screens = [(0, k, (k, 0, 2), 20, 0, 0, 0) for k in (0, 1)]
        model.add(
            "maw",
            pname="bore",
            packagedata=[(0, 0.1, 0, 25, "THIEM", 2)],
            connectiondata=screens,
            perioddata=[(0, "rate", 0)],
        )
        model.run()
        self.convert()
        inside = ("Observations/in_bore/block=bore", "Observations/in_bore/cell=1")
        run = self.simulate(TRACER, *inside, "Transport/scheme=tvd", ranks=2)
        assert_allclose([*run.field("Br"), run.series["in_bore_Br"][-1]], BROMIDE, 1e-4)
        passed = run.report["zone_budgets"]["bore"]["sources"]["other_zones"]
        # All that has come in, but for what fills the upper layer
        assert_allclose(
            [passed[way]["Br"] for way in ("in", "out")], (9000 - 900) * 1e3 * BROMIDE, 1e-4
        )

    def test_stream_needs_its_budget_to_pass_solutes_on(self):
        model = self.strip(4)
        model.boundary("wel", "in", [((0, 0, 0), 20)])
        reaches = [(r, (0, 0, 3 * r), 10, 1, 1e-3, 12.1, 0.5, 1, 0.03, 1, 1, 0) for r in (0, 1)]
        reaches[1] = (1, (0, 0, 2), *reaches[1][2:5], 12.4, *reaches[1][6:])
        model.add(
            "sfr",
            nreaches=2,
            packagedata=reaches,
            connectiondata=[(0, -1), (1, 0)],
            time_conversion=86400,
        )
        model.run()
        self.unconvertible("Add BUDGET FILEOUT to the options of SFR package 'sfr_0'")

    def test_movers_carry_solutes_from_a_field_through_a_lake(self):
        model = self.strip(4, (20000, 1))
        model.storage(0)
        soil = [(0, (0, 0, 0), 1, -1, 0.01, 1e-9, 0.05, 0.3, 0.05, 4)]
        model.add(
            "uzf",
            pname="in",
            packagedata=soil,
            perioddata=[(0, 0.04, 0, 0, 0, 0, 0, 0)],
            mover=True,
            budget_filerecord="in.bud",
        )
        beds = [(k, 0, (0, 0, 1 + k), "vertical", 0, 0, 0, 0, 0) for k in (0, 1)]
        lakes = {"nlakes": 2, "packagedata": [(0, 12.5, 1), (1, 12.5, 1)], "connectiondata": beds}
        outlets = {
            "noutlets": 1,
            "outlets": [(0, 1, -1, "specified", 12, 0, 0, 0)],
            "time_conversion": 86400,
        }
        flows = [(0, "rate", -2), (1, "evaporation", 0.02)]
        model.add(
            "lak",
            pname="ponds",
            **lakes,
            **outlets,
            perioddata=flows,
            mover=True,
            budget_filerecord="ponds.bud",
        )
        screen = [(0, 0, (0, 0, 1), 10, 0, 0, 0)]
        model.add(
            "maw",
            pname="shaft",
            packagedata=[(0, 0.1, 0, 12, "THIEM", 1)],
            connectiondata=screen,
            mover=True,
            budget_filerecord="shaft.bud",
        )
        moves = [("in", 0, "ponds", 1, "factor", 1), ("ponds", 0, "shaft", 0, "factor", 1)]
        names = [("in",), ("ponds",), ("shaft",)]
        movers = model.add("mvr", maxmvr=2, maxpackages=3, packages=names, perioddata=moves)
        model.run()
        self.unconvertible("Add BUDGET FILEOUT to the options of MVR")
        movers.budget_filerecord = "movers.bud"
        model.run()
        self.convert()
        # The tight soil rejects 4 m3/d, of which half evaporate from the second lake
        assert_allclose(self.simulate(TRACER, ranks=2).field("Br")[1:], 2 * BROMIDE, 1e-3)

    def test_pumped_water_is_mixed_over_the_screen(self):
        from phreeqc import Phreeqc

        from oracle.module import DATABASES

        waters = """
            SOLUTION 1; temp 4; pH 8.2; pe 12; Na 3 charge; C(4) 2; N(5) 0.1; O(0) 0.1
            SOLUTION 2; temp 4; pH 5.5; pe 14; Na 3 charge; C(4) 4; N(5) 1; O(0) 0.3
            END
        """
        (self.folder / "chemistry.pqi").write_text(waters)
        model = self.two_aquifers()
        model.boundary("chd", "in", [((0, 0, 0), 25)])
        model.boundary("chd", "deep", [((1, 0, 0), 25)])
        model.boundary("wel", "pumps", [((0, 0, 2), -9), ((1, 0, 2), -3), ((1, 0, 1), -1)])
        model.run()
        self.convert()
        run = self.simulate(
            TRACER, "Observations/pumped_pumps_1_3/fields='pH N(5) C Alkalinity'", ranks=2
        )
        reference = Phreeqc()
        reference.LoadDatabase(str(DATABASES / "phreeqc.dat"))
        reference.RunString(
            waters + "SELECTED_OUTPUT; -totals N(5) C; -alkalinity\nMIX; 2 0.75; 1 0.25\nEND"
        )
        mixed = {
            name.partition("(mol")[0].replace("Alk(eq/kgw)", "Alkalinity"): values[-1]
            for name, values in reference.GetSelectedOutput().items()
        }
        for name in ("pH", "N(5)", "C", "Alkalinity"):
            assert_allclose(run.series[f"pumped_pumps_1_3_{name}"][-1], mixed[name], 3e-4)
        assert_allclose(run.series["pumped_pumps_1_2_pH"][-1], 8.2, 1e-4)
        self.refused(r"Mixed water has no 'Fe\(2\)'", "Observations/pumped_pumps_1_3/fields=Fe(2)")

    def test_budgets_have_inflow_and_outflow_apart(self):
        model = self.strip(4, (100, 1), (100, 1))
        model.boundary("wel", "in", {0: [((0, 0, 0), 5)], 1: [((0, 0, 0), -2)]})
        model.run()
        (self.folder / "zones.txt").write_text("4 4 7 7")
        self.convert(zones=self.folder / "zones.txt", dispersivities=[5])
        run = self.simulate(TRACER, "Transport/scheme=tvd", ranks=2)
        whole, west, east = run.report["budget"], *run.report["zone_budgets"].values()
        flows = [
            whole["sources"][name][way]["water"] for name in ("in", "out") for way in ("in", "out")
        ]
        assert_allclose(flows, [500, 200, 200, 500])
        assert_allclose(run.series["budget_in_in_Br"][-1], 500e3 * BROMIDE, 1e-4)
        for term in ("other_zones", "dispersion"):
            for there, back in (("in", "out"), ("out", "in")):
                assert_allclose(
                    west["sources"][term][there]["Br"], east["sources"][term][back]["Br"], atol=1e-8
                )
        assert_allclose(west["sources"]["other_zones"]["out"]["water"], 500)
        self.assertGreater(west["sources"]["dispersion"]["out"]["Br"], 1)
        assert_allclose(east["stored"]["Br"], 300e3 * run.field("Br")[2:].sum())
